import "@xyflow/react/dist/style.css";

import { Controls, MarkerType, ReactFlow } from "@xyflow/react";
import { useMemo, useState } from "react";

import { useWidth } from "../../components/width";
import { Arrow, type ArrowEdge } from "./Arrow";
import { Box, type BoxNode } from "./Box";
import styles from "./Canvas.module.css";
import { arrange, BOX } from "./layout";
import type { GraphPicture } from "./Picture";
import { type GraphNode, titleOf } from "./words";

const NODE_TYPES = { box: Box };
const EDGE_TYPES = { arrow: Arrow };
/** Room for the zoom buttons. */
const MARGIN = 44;
const SIDE = 16;
const LEAST_ZOOM = 0.05;
/** A taller picture is shrunk to this. */
const MOST_HEIGHT = 1400;
const FIT = { padding: { x: `${SIDE}px`, y: `${MARGIN}px` }, minZoom: LEAST_ZOOM, maxZoom: 1 } as const;
const HEAD = { type: MarkerType.ArrowClosed, color: "var(--muted)", markerUnits: "userSpaceOnUse", width: 22, height: 22 };

interface Props {
  picture: GraphPicture;
  marked: string[];
  counts: boolean;
  onChoose: (node: GraphNode) => void;
}

/** For the pointer. The keyboard has the table beside it. */
export function Canvas({ picture, marked, counts, onChoose }: Props) {
  const [hovered, setHovered] = useState<string>();
  const [frame, width] = useWidth();
  const { links, placed } = useMemo(() => {
    const links = picture.links.filter((link) => link.drawn);
    const room = { width: (width || innerWidth) - 2 * SIDE, height: MOST_HEIGHT };
    return { links, placed: arrange(picture.nodes.length, links, counts, room) };
  }, [picture, counts, width]);

  const titles = picture.nodes.map(titleOf);
  const markedKey = marked.join("\n");
  const nodes = useMemo(
    () =>
      picture.nodes.map((node, index): BoxNode => ({
        id: String(index),
        type: "box",
        position: placed.corners[index] ?? { x: 0, y: 0 },
        ...BOX,
        data: { node, marked: node.kind === "file" && markedKey.split("\n").includes(node.path) },
      })),
    [picture, placed, markedKey],
  );
  const lit = titles.indexOf(hovered ?? "");
  const edges = links.map((link, index): ArrowEdge => ({
    id: `${link.from}-${link.to}`,
    type: "arrow",
    source: String(link.from),
    target: String(link.to),
    markerEnd: HEAD,
    ariaLabel: `${titles[link.from]} imports ${titles[link.to]}`,
    data: { link, counts, route: placed.routes[index], lit: lit < 0 ? undefined : link.from === lit || link.to === lit },
  }));

  const height = placed.height * placed.zoom + 2 * MARGIN;
  return (
    <div ref={frame} role="group" aria-label="Picture of the graph" className={styles.canvas} style={{ height }}>
      {/* A new size or set of boxes is fitted anew; new figures in the same ones keep the user's zoom. */}
      <ReactFlow
        key={[width, placed.width, placed.height, ...titles].join("\n")}
        nodes={nodes}
        edges={edges}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        fitView
        fitViewOptions={FIT}
        minZoom={LEAST_ZOOM}
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        elementsSelectable={false}
        zoomOnScroll={false}
        zoomOnDoubleClick={false}
        preventScrolling={false}
        deleteKeyCode={null}
        panActivationKeyCode={null}
        disableKeyboardA11y
        onNodeClick={(_, { data }) => {
          setHovered(undefined);
          onChoose(data.node);
        }}
        onNodeMouseEnter={(_, { data }) => setHovered(titleOf(data.node))}
        onNodeMouseLeave={() => setHovered(undefined)}
      >
        <Controls showInteractive={false} orientation="horizontal" />
      </ReactFlow>
    </div>
  );
}
