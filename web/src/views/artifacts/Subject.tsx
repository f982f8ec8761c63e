import { useOperation } from "../../api/operations";
import { Capped } from "../../components/Capped";
import { Card } from "../../components/Card";
import { FileLink } from "../../components/FileLink";
import { Loaded } from "../../components/Loaded";
import styles from "./Artifacts.module.css";
import { SubjectFile } from "./SubjectFile";

/** What a document is about: a file's text, or the files of a folder. */
export function Subject({ path }: { path: string }) {
  const isProject = path === ".";
  // Every file of the graph has an extension, so a dot finds them all.
  const search = useOperation("search_files", { query: isProject ? "." : `${path}/` });
  return (
    <Card title={isProject ? "The project" : <span className={styles.subject}>{path}</span>}>
      <Loaded query={search}>
        {({ matches }) => {
          const files = matches.filter((file) => isProject || file.startsWith(`${path}/`)).sort();
          if (!isProject && files.length === 0) return <SubjectFile path={path} />;
          return (
            <div className="stack">
              <p className="muted">Source files: {files.length}</p>
              <Capped items={files} first={25} className={styles.plain}>
                {(file) => (
                  <li key={file}>
                    <FileLink path={file} />
                  </li>
                )}
              </Capped>
            </div>
          );
        }}
      </Loaded>
    </Card>
  );
}
