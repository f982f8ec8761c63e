import type { ReactNode } from "react";

import styles from "./Code.module.css";
import type { Piece } from "./highlight";

export type LineState = "covered" | "uncovered" | "stale" | "unknown";

export interface CodeLine {
  number?: number;
  text: string;
  state?: LineState;
  sign?: "+" | "-";
  /** Shown below the line. */
  note?: ReactNode;
  marked?: boolean;
}

export const SYMBOLS: Record<LineState, string> = { covered: "✓", uncovered: "✗", stale: "~", unknown: "?" };

interface Props {
  line: CodeLine;
  pieces: Piece[];
  focused: boolean;
  onSelect?: (line: number) => void;
}

export function CodeRow({ line, pieces, focused, onSelect }: Props) {
  const { number, state, sign, note, marked } = line;
  return (
    <>
      <div
        className={styles.row}
        data-line={number}
        data-state={state}
        data-sign={sign}
        data-marked={marked || undefined}
        aria-current={focused || undefined}
      >
        {onSelect && number !== undefined ? (
          // The arrow keys choose a line, so that Tab does not stop at each.
          <button type="button" tabIndex={-1} className={styles.number} aria-label={`Line ${number}`} onClick={() => onSelect(number)}>
            {number}
          </button>
        ) : (
          <span className={styles.number}>{number}</span>
        )}
        <span className={styles.state} role={state && "img"} aria-label={state} title={state}>
          {state && SYMBOLS[state]}
        </span>
        <span className={styles.sign}>{sign ?? (marked && "▸")}</span>
        <code className={styles.text}>
          {pieces.map(({ text, kind }, index) =>
            kind ? (
              <span key={index} className={styles[kind === "number" ? "figure" : kind]}>
                {text}
              </span>
            ) : (
              text
            ),
          )}
        </code>
      </div>
      {note && <div className={styles.note}>{note}</div>}
    </>
  );
}
