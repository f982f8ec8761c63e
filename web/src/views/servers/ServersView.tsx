import { RefreshCw } from "lucide-react";

import { type Input, useOperation } from "../../api/operations";
import { Loaded } from "../../components/Loaded";
import { Page } from "../../components/Page";
import { Spinner } from "../../components/Spinner";
import { Tabs } from "../../components/Tabs";
import { useQueryParam } from "../../shell/address";
import { ScanReport } from "./ScanReport";

const SHOWN = [
  { value: "", label: "Likely servers" },
  { value: "declared", label: "Declared only" },
  { value: "all", label: "Bare ports too" },
];
/** A port with no other evidence has 0.1. */
const LIKELY = 0.2;
const LIMIT = 200;

export default function ServersView() {
  const [show, setShow] = useQueryParam("show");
  const input: Input<"scan_mcp_servers"> = {
    sources: show === "declared" ? ["config"] : null,
    min_confidence: show === "all" ? 0 : LIKELY,
    limit: LIMIT,
  };
  // A scan reads the whole machine, of which a saved file says nothing.
  const scan = useOperation("scan_mcp_servers", input, { live: false });
  const actions = (
    <>
      <Tabs label="What to list" value={show} onChange={setShow} options={SHOWN} />
      <button type="button" aria-busy={scan.isFetching} onClick={() => scan.refetch({ cancelRefetch: false })}>
        <RefreshCw size={14} aria-hidden />
        {scan.isFetching ? "Scanning…" : "Scan again"}
      </button>
    </>
  );
  return (
    <Page title="MCP servers" actions={actions}>
      {/* What another tab's scan found, such as no server, is no answer for this one. */}
      {scan.isPlaceholderData ? (
        <Spinner />
      ) : (
        <Loaded query={scan}>{(report) => <ScanReport report={report} at={scan.dataUpdatedAt} />}</Loaded>
      )}
    </Page>
  );
}
