import type { ReactNode } from "react";

import { useRemembered } from "../shell/remembered";
import styles from "./Capped.module.css";

interface Props<T> {
  items: T[];
  /** How many are shown at the start. */
  first: number;
  /** How many there are, if the server left some out, and a command that lists them all. */
  whole?: { total: number; command: string };
  /** With one, it stays as long as it was when the reader comes back. */
  name?: string;
  as?: "ul" | "ol" | "div";
  className?: string;
  /** Gives an `li`, unless the list is a `div`. */
  children: (item: T, index: number) => ReactNode;
}

const STEP = 100;

/** A list that shows its start, and more on request. */
export function Capped<T>({ items, first, whole, name, as: List = "ul", className, children }: Props<T>) {
  const [more, setMore] = useRemembered(name, 0);
  const shown = items.slice(0, first + more);
  const left = items.length - shown.length;
  const total = whole?.total ?? items.length;
  return (
    <>
      <List className={className}>{shown.map(children)}</List>
      {shown.length < total && (
        <p className={styles.more}>
          <span className="muted">
            {shown.length.toLocaleString("en")} of {total.toLocaleString("en")}
          </span>
          {left > 0 ? (
            <button type="button" onClick={() => setMore(more + STEP)}>
              Show {Math.min(left, STEP)} more
            </button>
          ) : (
            <span>
              <code>{whole?.command}</code> lists them all
            </span>
          )}
        </p>
      )}
    </>
  );
}
