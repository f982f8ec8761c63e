import { BaseEdge, type Edge, EdgeLabelRenderer, type EdgeProps, type XYPosition } from "@xyflow/react";

import styles from "./Canvas.module.css";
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
        style={{
          stroke: lit ? "var(--accent)" : "color-mix(in srgb, var(--muted) 65%, var(--bg))",
          strokeWidth: 1.1 + Math.log10(link.imports) / 2,
          strokeDasharray: link.kind === "import" ? undefined : "4 3",
        }}
      />
      {/* In a layer of its own, so that no later arrow strikes it through. */}
      {counts && lit !== false && (
        <EdgeLabelRenderer>
          <span className={styles.count} style={{ left: route.label.x, top: route.label.y }}>
            {link.imports.toLocaleString("en")}
          </span>
        </EdgeLabelRenderer>
      )}
    </g>
  );
}
