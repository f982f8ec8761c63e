import { useOperation } from "../../api/operations";
import { Badge } from "../../components/Badge";
import { Card } from "../../components/Card";
import { FileLink } from "../../components/FileLink";
import { Loaded } from "../../components/Loaded";
import { count, percent } from "../../components/figures";
import styles from "./Coverage.module.css";
import { LineLinks } from "./LineLinks";
import { Points } from "./Points";

/** Ending a snapshot changes nothing, so the comparison follows each new run. */
export function Delta({ id }: { id: string }) {
  const query = useOperation("end_coverage_snapshot", { snapshotId: id, limit: 200 });
  return (
    <Card title={`Since snapshot ${id.slice(0, 8)}`}>
      <Loaded query={query}>
        {({ before, after, overallChange, linesUnknown, fileDeltas, newFiles, removedFiles, omitted }) => {
          const deltas = Object.entries(fileDeltas);
          const lists = [
            { title: "Newly measured", paths: newFiles, more: omitted?.newFiles },
            { title: "No longer measured", paths: removedFiles, more: omitted?.removedFiles },
          ].filter(({ paths }) => paths.length > 0);
          return (
            <div className="stack">
              <div className={styles.totals}>
                <strong className={styles.figure}>
                  {percent(before)} → {percent(after)}
                </strong>
                {overallChange != null && <Points change={overallChange} />}
              </div>
              {linesUnknown > 0 && (
                <p>
                  <Badge tone="warn">{count(linesUnknown, "line")} not measured</Badge> Edited after the tests ran. Run them again to measure the edits.
                </p>
              )}
              {deltas.length === 0 ? (
                <p className="muted">No line of a file on both sides lost or gained coverage.</p>
              ) : (
                <div className={styles.scrolls}>
                  <table aria-label="Files whose coverage changed">
                    <thead>
                      <tr>
                        <th>File</th>
                        <th>Coverage</th>
                        <th>Lost lines</th>
                        <th>Gained lines</th>
                        <th>New and uncovered</th>
                        <th>Not measured</th>
                      </tr>
                    </thead>
                    <tbody>
                      {deltas.map(([path, delta]) => (
                        <tr key={path}>
                          <td>
                            <FileLink path={path} />
                            {delta.note && <div className="muted">{delta.note}</div>}
                          </td>
                          <td>
                            {percent(delta.before)} → {percent(delta.after)} <Points change={delta.change} />
                          </td>
                          <td>
                            <LineLinks path={path} set={delta.lostLines} net={delta.linesRemoved} />
                          </td>
                          <td>
                            <LineLinks path={path} set={delta.gainedLines} net={delta.linesAdded} />
                          </td>
                          <td>
                            <LineLinks path={path} set={delta.newUncoveredLines} />
                          </td>
                          <td>
                            {delta.linesUnknown > 0 && !delta.unknownLines ? count(delta.linesUnknown, "line") : <LineLinks path={path} set={delta.unknownLines} />}
                          </td>
                        </tr>
                      ))}
                    </tbody>
                  </table>
                </div>
              )}
              {omitted?.fileDeltas && <p className="muted">{omitted.fileDeltas} more files changed.</p>}
              {lists.map(({ title, paths, more }) => (
                <details key={title} open={paths.length <= 10}>
                  <summary>
                    {title}: {paths.length + (more ?? 0)}
                  </summary>
                  <ul className={`mono ${styles.name}`}>
                    {paths.map((path) => (
                      <li key={path}>{path}</li>
                    ))}
                    {more && <li>and {more} more</li>}
                  </ul>
                </details>
              ))}
            </div>
          );
        }}
      </Loaded>
    </Card>
  );
}
