import { useMemo } from "react";
import { Capped } from "../../components/Capped";
import { Card } from "../../components/Card";
import type { Check } from "./check";
import styles from "./Diff.module.css";
import { DiffFile } from "./DiffFile";
import { markedFiles } from "./marks";

/** These start open and share one request. Any other is asked for when it is opened. */
const OPEN_AT_FIRST = 5;

export function Diff({ check }: { check: Check }) {
  const files = useMemo(() => markedFiles(check), [check]);
  const first = files.slice(0, OPEN_AT_FIRST).map((file) => file.path).sort();
  const base = check.base?.commit ?? undefined;
  return (
    <Card title="Changed files">
      <Capped items={files} first={20} as="div" className={styles.files}>
        {(file) => {
          const isFirst = first.includes(file.path);
          const request = { paths: isFirst ? first : [file.path], ...(base && { base }) };
          return <DiffFile key={file.path} file={file} request={request} startsOpen={isFirst} />;
        }}
      </Capped>
    </Card>
  );
}
