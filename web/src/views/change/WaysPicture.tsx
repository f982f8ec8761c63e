import { Link } from "wouter";
import { Badge } from "../../components/Badge";
import { count } from "../../components/figures";
import type { Chain } from "./chains";
import { graphAddress, TEST_STATES } from "./check";
import { type Box, layout } from "./layout";
import styles from "./Ways.module.css";

const ROW_PIXELS = 50;
const LEAST_COLUMN_PIXELS = 170;
const MOST_COLUMN_PIXELS = 420;
/** The share of a column that a box takes. The rest is for the lines. */
const BOX = 0.8;

export function WaysPicture({ chains }: { chains: Chain[] }) {
  const { boxes, columns } = layout(chains);
  const width = columns - 1 + BOX;
  const percent = (part: number) => `${(100 * part) / width}%`;
  return (
    <div className={styles.scroll} role="group" aria-label="Picture of the ways" tabIndex={0}>
      <div
        className={styles.picture}
        style={{
          height: chains.length * ROW_PIXELS,
          minWidth: width * LEAST_COLUMN_PIXELS,
          maxWidth: width * MOST_COLUMN_PIXELS,
        }}
      >
        <svg viewBox={`0 0 ${width} ${chains.length}`} preserveAspectRatio="none" aria-hidden>
          {boxes.map(
            (box) =>
              box.from && <path key={box.key} d={line(box.from.box, box)} data-imports={box.from.imports} />,
          )}
        </svg>
        {boxes.map(({ key, path, column, row, skipped, chain }) => (
          <div
            key={key}
            className={styles.box}
            data-changed={column === 0 && path !== undefined}
            title={chain ? `${path}: ${chain.reason}` : path}
            style={{ left: percent(column), width: percent(BOX), top: (row + 0.5) * ROW_PIXELS }}
          >
            <div>
              {path ? <Link href={graphAddress(path)}>{path.replace(/.*\//, "")}</Link> : "Another cause"}
              <small>
                {column === 0 && path && "changed · "}
                {skipped > 0 && `after ${count(skipped, "more file")} · `}
                {path ? path.replace(/\/?[^/]*$/, "") || "." : "see each test's reason"}
              </small>
            </div>
            {chain && <Badge tone={TEST_STATES[chain.state].tone}>{TEST_STATES[chain.state].word}</Badge>}
          </div>
        ))}
      </div>
    </div>
  );
}

/** It reaches its row within the first gap, and runs straight from there. */
function line(from: Box, to: Box): string {
  const [start, end] = [from.column + BOX, from.column + 1];
  const [middle, y1, y2] = [(start + end) / 2, from.row + 0.5, to.row + 0.5];
  return `M${start} ${y1}C${middle} ${y1} ${middle} ${y2} ${end} ${y2}H${to.column}`;
}
