import type { Schema } from "../../api/operations";
import { count, percent as percentText } from "../../components/figures";

export type GraphNode = Schema<"GraphNode">;
export type GraphLink = Schema<"GraphLink">;

/** No two nodes of a picture have the same. */
export function titleOf({ kind, path }: GraphNode) {
  if (kind === "rest") return path === "." ? "the rest" : `the rest of ${path}/`;
  return kind === "folder" ? `${path}/` : path;
}

/** A box has room for a short name, and under it the folder or the size. */
export function linesOf({ kind, path, files }: GraphNode) {
  const parts = path.split("/");
  const name = parts.at(-1);
  const folder = parts.slice(0, -1).join("/");
  if (kind === "rest") return { name: count(files, "more file"), place: path === "." ? "" : path };
  return { name: kind === "folder" ? `${name}/` : name, place: folder };
}

/** A figure that misses files or edits is never green. */
export function coverageOf({ percent, files, tests, stale, unmeasured }: GraphNode) {
  const doubts = [stale && "stale", unmeasured && "partial"].filter(Boolean).join(", ");
  if (tests === files) return { tone: "test", figure: files === 1 ? "test" : "tests", doubts: "" } as const;
  if (percent === null || percent === undefined) {
    return { tone: "unknown", figure: unmeasured || stale ? "unknown" : "no lines", doubts: "" } as const;
  }
  const tone = percent < 50 ? "bad" : percent < 80 || doubts ? "warn" : "good";
  return { tone, figure: percentText(percent), doubts } as const;
}
