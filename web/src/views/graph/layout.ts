import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel, type Point } from "@dagrejs/dagre";

import type { GraphLink } from "./words";

export const BOX = { width: 190, height: 46 };
const COUNT = { width: 34, height: 14, labelpos: "c" } as const;

interface Room {
  width: number;
  height: number;
}

/** Left to right or top to bottom, whichever has to shrink less to fit the room. */
export function arrange(nodes: number, links: GraphLink[], counts: boolean, room: Room) {
  const zoom = ({ width, height }: Room) => Math.min(1, room.width / width, room.height / height);
  const across = place(nodes, links, counts, "LR");
  const down = zoom(across) < 0.85 ? place(nodes, links, counts, "TB") : across;
  const best = zoom(down) > zoom(across) ? down : across;
  return { ...best, zoom: zoom(best) };
}

function place(nodes: number, links: GraphLink[], counts: boolean, rankdir: "LR" | "TB") {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  const ranksep = rankdir === "TB" ? 40 : counts ? 56 : 80;
  graph.setGraph({ rankdir, ranksep, nodesep: 12, edgesep: 10, acyclicer: "greedy" });
  const ids = Array.from({ length: nodes }, (_, index) => String(index));
  for (const id of ids) graph.setNode(id, { ...BOX });
  for (const { from, to } of links) graph.setEdge(String(from), String(to), counts ? { ...COUNT } : {});
  layout(graph);
  const { width = 1, height = 1 } = graph.graph();
  const centre = (index: number) => {
    const { x = 0, y = 0 } = graph.node(String(index));
    return { x, y };
  };
  const corners = ids.map((_, index) => ({ x: centre(index).x - BOX.width / 2, y: centre(index).y - BOX.height / 2 }));
  const routes = links.map(({ from, to }) => {
    const { points = [], x = 0, y = 0 } = graph.edge(String(from), String(to));
    return { path: route(centre(from), points.slice(1, -1), centre(to), rankdir === "LR", counts), label: { x, y } };
  });
  return { width, height, corners, routes };
}

/**
 * Dagre aims an arrow at a box's centre, which takes it behind the boxes beside that one. This
 * leaves by the side that faces the next rank, and runs straight past each rank on the way.
 */
function route(from: Point, bends: Point[], to: Point, across: boolean, labelled: boolean) {
  // Worked out from left to right, and mirrored for top to bottom.
  const turn = ({ x, y }: Point) => (across ? { x, y } : { x: y, y: x });
  const half = turn({ x: BOX.width / 2, y: BOX.height / 2 });
  const [start, end, between] = [turn(from), turn(to), bends.map(turn)];
  const step = Math.sign(end.x - start.x) * half.x;
  const port = (box: Point, towards = box) => box.y + Math.tanh((towards.y - box.y) / 80) * half.y * 0.7;
  const first = { x: start.x + step, y: port(start, between[0]) };
  const last = { x: end.x - step, y: port(end, between.at(-1)) };
  // The bends lie in a gap and in a rank by turns.
  const passed = between.flatMap(({ x, y }, index) => (index % 2 ? [{ x: x - step, y }, { x: x + step, y }] : labelled ? [{ x, y }] : []));
  const at = (point: Point) => `${turn(point).x} ${turn(point).y}`;
  const points = [first, ...passed, last];
  const curves = points.slice(1).map((next, index) => {
    const before = points[index] ?? next;
    const x = (before.x + next.x) / 2;
    return `C${at({ x, y: before.y })} ${at({ x, y: next.y })} ${at(next)}`;
  });
  return `M${at(first)} ${curves.join(" ")}`;
}
