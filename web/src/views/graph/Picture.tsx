import type { Output } from "../../api/operations";
import { Card } from "../../components/Card";
import { Command } from "../../components/Command";
import { Warnings } from "../../components/Warnings";
import { useSetQuery } from "../../shell/address";
import { count } from "../../components/figures";
import { Canvas } from "./Canvas";
import { Legend } from "./Legend";
import { NodeTable } from "./NodeTable";
import { type GraphNode } from "./words";

export type GraphPicture = Output<"draw_folders">;

interface Props {
  picture: GraphPicture;
  /** The paths that the user asked about. */
  marked: string[];
  /** Whether each arrow shows its number of imports. */
  counts?: boolean;
  onUnfold?: (folder: string) => void;
}

/** A drawing, what it leaves out, and the same as a table. */
export function Picture({ picture, marked, counts = false, onUnfold }: Props) {
  const setQuery = useSetQuery();
  function choose({ kind, path }: GraphNode) {
    if (kind === "file") setQuery({ show: "", file: path });
    else if (kind === "folder") onUnfold?.(path);
  }
  const undrawn = picture.links.filter((link) => !link.drawn).length;
  const joined = picture.nodes.reduce((sum, { kind, files }) => sum + (kind === "rest" ? files : 0), 0);
  const leftOut = [
    picture.files_left_out > 0 && `No room for ${count(picture.files_left_out, "more file")}.`,
    joined > 0 && `Dashed boxes join ${count(joined, "file")}; the search finds each.`,
    undrawn > 0 && `The table below has ${count(undrawn, "more import")}.`,
  ].filter(Boolean);
  return (
    <>
      <Warnings warnings={picture.warnings} />
      <Card>
        {leftOut.length > 0 && <p role="note">{leftOut.join(" ")}</p>}
        <Canvas picture={picture} marked={marked} counts={counts} onChoose={choose} />
        <Legend measured={picture.measured} />
        {!picture.measured && <Command text="knockon run" />}
      </Card>
      <Card title="As a table">
        <NodeTable picture={picture} onChoose={choose} />
      </Card>
    </>
  );
}
