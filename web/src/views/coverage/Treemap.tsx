import { hierarchy, treemap } from "d3-hierarchy";
import { Link } from "wouter";

import type { Schema } from "../../api/operations";
import { count, percent } from "../../components/figures";
import { useWidth } from "../../components/width";
import { addressOf, nameIn } from "./places";
import styles from "./Treemap.module.css";

type Entry = Schema<"CoverageEntry">;
type Tile = Schema<"CoveragePart"> & { inside?: Tile[]; isRest?: boolean };

const HEIGHT = 340;
const HEADING = 22;
const MAX_TILES = 120;
const BANDS = [
  { band: "low", from: 0, label: "under 50%" },
  { band: "middle", from: 50, label: "50 to 80%" },
  { band: "high", from: 80, label: "80% and over" },
];

/** Hidden from screen readers and from Tab: the table below holds the same, in order. */
export function Treemap({ folder, entries }: { folder: Entry; entries: Entry[] }) {
  const [frame, width] = useWidth();

  return (
    <div aria-hidden="true">
      <div ref={frame} className={styles.map} style={{ height: HEIGHT }} data-testid="treemap">
        {layOut({ ...folder, inside: entries.slice(0, MAX_TILES) }, width).map(({ data, parent, x0, x1, y0, y1 }) => {
          const name = data.isRest ? "smaller entries" : nameIn(parent?.data.path ?? "", data);
          const figure = data.isRest ? "" : `${percent(data.percent)}${data.stale_files > 0 ? " ~" : ""}`;
          const isStacked = !data.inside?.length && y1 - y0 >= 2 * HEADING;
          return (
            <Link
              key={`${data.path}:${data.isRest}`}
              href={addressOf(data)}
              tabIndex={-1}
              className={styles.tile}
              data-band={data.isRest ? undefined : BANDS.filter((it) => it.from <= (data.percent ?? 0)).at(-1)?.band}
              title={`${data.isRest ? name : data.path} ${figure}, ${count(data.total, "line")}`}
              style={{ left: x0, top: y0, width: x1 - x0, height: y1 - y0 }}
            >
              {x1 - x0 > 48 && y1 - y0 >= HEADING && (
                <span className={styles.label} data-stacked={isStacked || undefined}>
                  <span>{name}</span> {(isStacked || x1 - x0 > 110) && <b>{figure}</b>}
                </span>
              )}
            </Link>
          );
        })}
      </div>
      <div className={styles.legend}>
        <span>Area: lines that can run</span>
        {BANDS.map(({ band, label }) => (
          <span key={band}>
            <i data-band={band} /> {label}
          </span>
        ))}
        <span>~ edited since</span>
      </div>
    </div>
  );
}

function layOut(root: Tile, width: number) {
  const tree = hierarchy(root, partsOf).sum((tile) => (tile.inside?.length ? 0 : tile.total));
  const layout = treemap<Tile>()
    .size([width, HEIGHT])
    .round(true)
    .paddingInner(2)
    .paddingOuter((node) => (node.depth > 0 ? 3 : 0))
    .paddingTop((node) => (node.depth > 0 ? HEADING : 0));
  const tiles = layout(tree).descendants().slice(1);
  return tiles.filter((it) => it.x1 - it.x0 >= 2 && it.y1 - it.y0 >= 2);
}

/** With one more for what is not listed, so that areas stay true. */
function partsOf(tile: Tile): Tile[] | undefined {
  if (!tile.inside?.length) return undefined;
  const rest = tile.inside.reduce((left, part) => left - part.total, tile.total);
  return [...tile.inside, { ...tile, total: rest, inside: [], isRest: true }].filter((part) => part.total > 0);
}
