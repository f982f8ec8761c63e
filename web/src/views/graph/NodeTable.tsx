import { count } from "../../components/figures";
import { Imports } from "./Imports";
import type { GraphPicture } from "./Picture";
import styles from "./Table.module.css";
import { coverageOf, type GraphNode, titleOf } from "./words";

export function NodeTable({ picture: { nodes, links }, onChoose }: { picture: GraphPicture; onChoose: (node: GraphNode) => void }) {
  return (
    <table className={`${styles.table} ${styles.nodes}`}>
      <thead>
        <tr>
          <th>File or folder</th>
          <th>Coverage</th>
          <th>Imports</th>
        </tr>
      </thead>
      <tbody>
        {nodes.map((node, index) => (
          <tr key={titleOf(node)}>
            <th scope="row">
              {node.kind === "rest" ? (
                <span className="mono">{titleOf(node)}</span>
              ) : (
                <button className={`mono ${styles.name}`} onClick={() => onChoose(node)}>
                  {titleOf(node)}
                </button>
              )}
              {node.kind === "file" ? null : <span className="muted"> {count(node.files, "file")}</span>}
            </th>
            <td>
              {coverageOf(node).figure}
              <span className="muted">{doubtsOf(node)}</span>
            </td>
            <td>
              <Imports from={node} nodes={nodes} links={links.filter((link) => link.from === index)} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function doubtsOf({ kind, percent, stale, unmeasured }: GraphNode) {
  const edited = kind === "file" ? ", edited since" : `, ${count(stale, "file")} edited since`;
  const missed = percent !== null && unmeasured > 0 ? `, ${count(unmeasured, "file")} not measured` : "";
  return (stale > 0 ? edited : "") + missed;
}
