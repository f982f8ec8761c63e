import { type ReactNode, useState } from "react";
import styles from "./Change.module.css";
import { count } from "./check";

const STEP = 100;

interface Props<T> {
  items: T[];
  /** How many are shown at the start. */
  first: number;
  noun: string;
  children: (shown: T[]) => ReactNode;
}

export function Capped<T>({ items, first, noun, children }: Props<T>) {
  const [most, setMost] = useState(first);
  const left = items.length - most;
  return (
    <>
      {children(items.slice(0, most))}
      {left > 0 && (
        <p className={styles.more}>
          <span className="muted">
            {most} of {count(items.length, noun)}
          </span>
          <button type="button" onClick={() => setMost(most + STEP)}>
            Show {Math.min(left, STEP)} more
          </button>
        </p>
      )}
    </>
  );
}
