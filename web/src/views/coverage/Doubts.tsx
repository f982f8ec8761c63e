import type { Schema } from "../../api/operations";
import { Badge } from "../../components/Badge";
import { count } from "../../components/figures";
import styles from "./Coverage.module.css";

/** What an entry's figure cannot vouch for. */
export function Doubts({ entry }: { entry: Schema<"CoverageEntry"> }) {
  const of = (files: number) => (entry.is_folder ? `${count(files, "file")} ` : "");
  return (
    <span className={styles.badges}>
      {entry.stale_files > 0 && <Badge tone="warn">{of(entry.stale_files)}edited since</Badge>}
      {entry.is_folder && entry.unmeasured_files > 0 && <Badge tone="neutral">{of(entry.unmeasured_files)}not measured</Badge>}
    </span>
  );
}
