import { BaseEdge, type Edge, type EdgeProps, type XYPosition } from "@xyflow/react";

import type { GraphLink } from "./words";

export type ArrowEdge = Edge<
  {
    link: GraphLink;
    route?: { path: string; label: XYPosition };
    counts: boolean;
    /** While a box is under the pointer: whether this arrow touches it. */
    lit?: boolean;
  },
  "arrow"
>;

export function Arrow({ data, markerEnd }: EdgeProps<ArrowEdge>) {
  if (!data?.route) return null;
  const { link, route, counts, lit } = data;
  return (
    <g opacity={lit === false ? 0.15 : 1}>
      <BaseEdge
        path={route.path}
        markerEnd={markerEnd}
        interactionWidth={0}
        label={counts ? link.imports.toLocaleString("en") : undefined}
        labelX={route.label.x}
        labelY={route.label.y}
        style={{
          stroke: lit ? "var(--accent)" : "color-mix(in srgb, var(--muted) 65%, var(--bg))",
          strokeWidth: 1.1 + Math.log10(link.imports) / 2,
          strokeDasharray: link.kind === "import" ? undefined : "4 3",
        }}
      />
    </g>
  );
}
