import { useOperation } from "../../api/operations";
import { ranges } from "../../api/lineSets";
import { Card } from "../../components/Card";
import { Empty } from "../../components/Empty";
import { FileLink } from "../../components/FileLink";
import { Loaded } from "../../components/Loaded";
import { Meter } from "../../components/Meter";
import { Notice } from "../../components/Notice";
import { count } from "../../components/figures";
import styles from "./Coverage.module.css";

const MOST_FILES = 100;

export function Untested() {
  const query = useOperation("list_untested_files", { limit: MOST_FILES });
  return (
    <Loaded query={query}>
      {({ files, omitted, stale_files: stale }) => (
        <>
          {stale > 0 && <Notice tone="warn">Edited since they were measured: {count(stale, "file")}.</Notice>}
          {files.length === 0 ? (
            <Empty title="No measured file has an untested line" />
          ) : (
            <Card title="The most untested lines, in all folders">
              <div className={styles.scrolls}>
                <table className={styles.table} aria-label="Files by untested lines">
                  <thead>
                    <tr>
                      <th>File, at its first untested line</th>
                      <th>Coverage</th>
                      <th className={styles.number}>Untested</th>
                      <th className={styles.number}>Lines</th>
                    </tr>
                  </thead>
                  <tbody>
                    {files.map(({ path, covered, total, percent, uncovered_lines }) => (
                      <tr key={path}>
                        <td className={styles.name}>
                          <FileLink path={path} line={ranges(uncovered_lines)[0]?.[0]} />
                        </td>
                        <td>
                          <Meter percent={percent ?? null} />
                        </td>
                        <td className={styles.number}>{(total - covered).toLocaleString("en")}</td>
                        <td className={styles.number}>{total.toLocaleString("en")}</td>
                      </tr>
                    ))}
                  </tbody>
                </table>
              </div>
              {omitted?.files && <p className="muted">Not listed: {count(omitted.files, "file")} with fewer.</p>}
            </Card>
          )}
        </>
      )}
    </Loaded>
  );
}
