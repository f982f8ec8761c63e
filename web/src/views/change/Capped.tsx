import { type ReactNode, useState } from "react";
import styles from "./Change.module.css";
import { count } from "./check";

const STEP = 100;

interface Props<T> {
  items: T[];
  /** How many there are, if the server left some out. */
  total?: number;
  /** How many are shown at the start. */
  first: number;
  noun: string;
  children: (shown: T[]) => ReactNode;
}

export function Capped<T>({ items, total = items.length, first, noun, children }: Props<T>) {
  const [most, setMost] = useState(first);
  const shown = items.slice(0, most);
  const left = items.length - shown.length;
  return (
    <>
      {children(shown)}
      {shown.length < total && (
        <p className={styles.more}>
          <span className="muted">
            {shown.length} of {count(total, noun)}
          </span>
          {left > 0 ? (
            <button type="button" onClick={() => setMost(most + STEP)}>
              Show {Math.min(left, STEP)} more
            </button>
          ) : (
            <span>
              <code>knockon --json check</code> lists them all
            </span>
          )}
        </p>
      )}
    </>
  );
}
