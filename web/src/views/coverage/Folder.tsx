import { useOperation } from "../../api/operations";
import { Card } from "../../components/Card";
import { Empty } from "../../components/Empty";
import { Loaded } from "../../components/Loaded";
import { Warnings } from "../../components/Warnings";
import { Entries } from "./Entries";
import { Totals } from "./Totals";
import { Treemap } from "./Treemap";

export function Folder({ path }: { path: string }) {
  const query = useOperation("browse_coverage", { folder: path });
  return (
    <Loaded query={query}>
      {(answer) => {
        if (answer.reports.length === 0) {
          const [, command, where] = /`(.*)`(.*)/.exec(answer.how_to_measure) ?? [];
          return (
            <Empty title="No coverage yet" command={command ?? "knockon run"}>
              No report was found and no run has measured a line. {command ? `Run this${where}.` : `To begin, ${answer.how_to_measure}.`}
            </Empty>
          );
        }
        return (
          <>
            <Warnings warnings={answer.warnings} />
            <Card>
              <Totals answer={answer} />
              {answer.entries.some((entry) => entry.total > 0) && <Treemap folder={answer.folder} entries={answer.entries} />}
            </Card>
            <Entries key={answer.folder.path} whole={answer} />
          </>
        );
      }}
    </Loaded>
  );
}
