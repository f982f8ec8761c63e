// The artifacts, arranged as their sources are.

import { shownState } from "../../../web/src/api/artifactState";
import type { Artifact } from "./generation";

export type Node = Source | { artifact: Artifact };

/** A file, a folder or the workspace (`.`). */
export interface Source {
  path: string;
  sources: Source[];
  artifacts: Artifact[];
}

const byName = new Intl.Collator("en", { numeric: true }).compare;

export function mirror(artifacts: readonly Artifact[]): Source[] {
  const top: Source[] = [];
  const known = new Map<string, Source>();
  const sourceAt = (path: string): Source => {
    let source = known.get(path);
    if (!source) {
      source = { path, sources: [], artifacts: [] };
      known.set(path, source);
      const slash = path.lastIndexOf("/");
      (slash > 0 ? sourceAt(path.slice(0, slash)).sources : top).push(source);
    }
    return source;
  };
  for (const artifact of artifacts) sourceAt(artifact.sourcePath).artifacts.push(artifact);
  for (const source of known.values()) source.sources.sort(inOrder);
  return top.sort(inOrder);
}

export function artifactsIn(node: Node): Artifact[] {
  return "artifact" in node
    ? [node.artifact]
    : [...node.artifacts, ...node.sources.flatMap(artifactsIn)];
}

/** Such as "2 stale, 1 orphaned". Empty if all are fresh. */
export function tally(artifacts: readonly Artifact[]): string {
  return ["stale", "orphaned"]
    .map((state) => ({ state, count: artifacts.filter((it) => shownState(it) === state).length }))
    .flatMap(({ state, count }) => (count ? [`${count} ${state}`] : []))
    .join(", ");
}

function inOrder(one: Source, other: Source): number {
  const rank = (it: Source) => (it.path === "." ? 0 : it.sources.length ? 1 : 2);
  return rank(one) - rank(other) || byName(one.path, other.path);
}
