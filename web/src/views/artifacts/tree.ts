import type { Schema } from "../../api/operations";

export type Artifact = Schema<"Artifact">;

/** A file or folder of the project, with the artifacts about it and below it. */
export interface Branch {
  name: string;
  path: string;
  own: Artifact[];
  below: Branch[];
  count: number;
  outdated: number;
}

/** The branch at `path`, where "" is the project. Folders that hold only one thing join its name. */
export function grow(artifacts: Artifact[], path = "", name = ""): Branch {
  const own: Artifact[] = [];
  const byName = new Map<string, Artifact[]>();
  for (const artifact of artifacts) {
    const [next] = artifact.sourcePath.slice(path ? path.length + 1 : 0).split("/", 1);
    if (!next || next === ".") own.push(artifact);
    else
      byName
        .set(next, byName.get(next) ?? [])
        .get(next)
        ?.push(artifact);
  }
  const below = [...byName]
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([next, inner]) => grow(inner, path ? `${path}/${next}` : next, next));
  const [only] = below;
  if (path && only && below.length === 1 && own.length === 0) return { ...only, name: `${name}/${only.name}` };
  const outdated = artifacts.filter((it) => it.state !== "fresh" && !it.superseded).length;
  return { name, path, own, below, count: artifacts.length, outdated };
}

export const isAbout = ({ sourcePath }: Artifact, path: string) => `${sourcePath}/`.startsWith(`${path}/`);
