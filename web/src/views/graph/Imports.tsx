import { Link } from "wouter";

import { count } from "../../components/figures";
import styles from "./Table.module.css";
import { type GraphLink, type GraphNode, titleOf } from "./words";

const UNFOLDED = 3;

/** The arrows that leave one node. */
export function Imports({ from, nodes, links }: { from: GraphNode; nodes: GraphNode[]; links: GraphLink[] }) {
  if (links.length === 0) return <span className="muted">none of these</span>;
  const list = (
    <ul className={styles.list}>
      {links.map(({ to, imports, kind, line }) => {
        const target = nodes[to];
        if (!target) return null;
        const source = `/coverage?${new URLSearchParams({ file: from.path, line: String(line) })}`;
        const ofFiles = from.kind === "file" && target.kind === "file";
        return (
          <li key={to}>
            <span className="mono">{titleOf(target)}</span>{" "}
            <span className="muted">
              {ofFiles ? kind : count(imports, "import")} {ofFiles && line > 0 && <Link href={source}>line {line}</Link>}
            </span>
          </li>
        );
      })}
    </ul>
  );
  if (links.length <= UNFOLDED) return list;
  return (
    <details>
      <summary>{links.length} of these</summary>
      {list}
    </details>
  );
}
