import { Handle, type Node, type NodeProps, Position } from "@xyflow/react";
import { Ellipsis, File, Folder } from "lucide-react";

import { count } from "../../components/figures";
import styles from "./Box.module.css";
import { coverageOf, type GraphNode, linesOf, titleOf } from "./words";

export type BoxNode = Node<{ node: GraphNode; marked: boolean }, "box">;

const ICONS = { file: File, folder: Folder, rest: Ellipsis };

export function Box({ data: { node, marked } }: NodeProps<BoxNode>) {
  const { name, place } = linesOf(node);
  const { tone, figure, doubts } = coverageOf(node);
  const Icon = ICONS[node.kind];
  return (
    <div title={titleOf(node)} className={`${styles.box} ${styles[tone]}`} data-kind={node.kind} data-marked={marked}>
      <div>
        <Icon size={14} aria-hidden />
        <strong>{name}</strong>
        {node.kind === "folder" && <small>{count(node.files, "file")}</small>}
      </div>
      <div>
        <small className={styles.place}>
          <bdi>{place}</bdi>
        </small>
        <small className={styles.figure}>
          {figure} {doubts}
        </small>
      </div>
      {/* The layout routes the arrows, but the library draws none without these. */}
      <Handle type="target" position={Position.Left} isConnectable={false} />
      <Handle type="source" position={Position.Right} isConnectable={false} />
    </div>
  );
}
