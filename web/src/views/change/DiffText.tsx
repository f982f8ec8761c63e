import { useMemo } from "react";
import type { Schema } from "../../api/operations";
import { Code, type CodeLine } from "../../components/code/Code";
import { count } from "../../components/figures";
import styles from "./Diff.module.css";
import type { MarkedFile } from "./marks";

interface Props {
  file: MarkedFile;
  diff: Schema<"FileDiff">;
}

export function DiffText({ file, diff }: Props) {
  const lines = useMemo(
    () =>
      diff.sections.flatMap((section, at): CodeLine[] => [
        ...(at > 0 ? [{ text: "⋯" }] : []),
        ...section.lines.map((line) => marked(file, line)),
      ]),
    [file, diff],
  );
  if (diff.withheld) return <p className={styles.remark}>Not shown: {diff.withheld}.</p>;
  if (lines.length === 0) return <p className={styles.remark}>No line changed.</p>;
  return (
    <>
      <Code path={file.path} lines={lines} />
      {diff.omitted_lines > 0 && (
        <p className={styles.remark}>Cut short by {count(diff.omitted_lines, "line")}.</p>
      )}
    </>
  );
}

function marked(file: MarkedFile, { kind, number, text }: Schema<"DiffLine">): CodeLine {
  // The number of a removed line is of the old file, where it would be taken for one of today's.
  if (kind === "removed") return { text, sign: "-" };
  const line: CodeLine = { number, text };
  if (kind === "added") {
    line.sign = "+";
    line.state = file.states.get(number) ?? (file.unmeasured && text.trim() ? "unknown" : undefined);
  }
  const suspect = file.suspects.get(number);
  if (suspect) {
    line.marked = true;
    line.note = `${suspect.proven ? "Proven cause" : `Suspect ${suspect.rank}`}: ${suspect.why.replace(/^proven: /, "")}`;
  }
  return line;
}
