import type { Output } from "../../api/operations";
import { Card } from "../../components/Card";
import { Command } from "../../components/Command";
import { Empty } from "../../components/Empty";
import { Notice } from "../../components/Notice";
import { Time } from "../../components/Time";
import { Warnings } from "../../components/Warnings";
import { count } from "../../components/figures";
import { ServerCard } from "./ServerCard";

export function ScanReport({ report, at }: { report: Output<"scan_mcp_servers">; at: number }) {
  const { servers, errors, stats, omitted } = report;
  return (
    <>
      <p className="muted">
        Looked at {count(stats.config_files, "client file")}, {count(stats.processes, "process", "processes")},{" "}
        {count(stats.sockets, "socket")} and {count(stats.containers, "container")} on <Time value={at} />
        . Nothing was started or contacted.
        {stats.below_min_confidence > 0 && ` Left out: ${count(stats.below_min_confidence, "bare port")}.`}
      </p>
      <Warnings warnings={errors.map((error) => ({ code: "unread", ...error }))} />
      {omitted && (
        <Notice tone="warn">
          Not shown: {count(omitted.servers ?? 0, "server")} and {count(omitted.errors ?? 0, "error")}.{" "}
          <code>knockon scan</code> lists them all.
        </Notice>
      )}
      {servers.map((server, index) => (
        <ServerCard key={index} server={server} />
      ))}
      {servers.length === 0 ? (
        <Empty title="No MCP server was found" command="knockon init">
          This command adds knockon's own server to the clients that you choose.
        </Empty>
      ) : (
        <Card title="Test them">
          <p className="muted">
            Only a handshake proves that a server works. This command starts your servers, contacts the local ones, and
            lists their tools.
          </p>
          <Command text="knockon scan --mode both --interrogate --min-confidence 0.2" />
        </Card>
      )}
    </>
  );
}
