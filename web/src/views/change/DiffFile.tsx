import { ChevronDown, ChevronRight } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { type Input, useOperation } from "../../api/operations";
import { Badge } from "../../components/Badge";
import { Loaded } from "../../components/Loaded";
import { count } from "../../components/figures";
import { graphAddress } from "./check";
import styles from "./Diff.module.css";
import { DiffText } from "./DiffText";
import type { LineState, MarkedFile } from "./marks";

interface Props {
  file: MarkedFile;
  request: Input<"get_change_diff">;
  startsOpen: boolean;
}

export function DiffFile({ file, request, startsOpen }: Props) {
  const [chosen, setChosen] = useState<boolean>();
  const open = chosen ?? startsOpen;
  const query = useOperation("get_change_diff", request, { enabled: open });
  const diff = query.data?.files.find((it) => it.path === file.path);
  const lines = (state: LineState) => [...file.states.values()].filter((it) => it === state).length;
  const [covered, uncovered, stale] = [lines("covered"), lines("uncovered"), lines("stale")];
  const Chevron = open ? ChevronDown : ChevronRight;
  return (
    <section className={styles.file} aria-label={file.path}>
      <div className={styles.head}>
        <button type="button" aria-expanded={open} onClick={() => setChosen(!open)}>
          <Chevron size={16} aria-hidden />
          <span className="mono">{file.path}</span>
        </button>
        <span className="muted">
          {file.from ? `renamed from ${file.from}` : file.status}
          {open && diff && !diff.withheld && ` · +${diff.added} −${diff.removed}`}
        </span>
        <span className={styles.badges}>
          {file.suspects.size > 0 && <Badge tone="warn">{count(file.suspects.size, "suspect")}</Badge>}
          {uncovered > 0 && <Badge tone="bad">{uncovered} untested</Badge>}
          {stale > 0 && <Badge tone="warn">{stale} stale</Badge>}
          {file.unmeasured && <Badge tone="warn">Not measured</Badge>}
          {covered > 0 && <Badge tone="good">{covered} tested</Badge>}
          {file.status !== "deleted" && <Link href={graphAddress(file.path)}>Graph</Link>}
        </span>
      </div>
      {open && <Loaded query={query}>{() => diff && <DiffText file={file} diff={diff} />}</Loaded>}
    </section>
  );
}
