import { useState, type ReactNode } from "react";

interface Props<T> {
  items: T[];
  first: number;
  className?: string;
  /** Gives an `li`. */
  children: (item: T, index: number) => ReactNode;
}

const MORE = 100;

/** A list that shows its start, and more on request. */
export function Capped<T>({ items, first, className, children }: Props<T>) {
  const [more, setMore] = useState(0);
  const left = items.length - first - more;
  return (
    <ul className={className}>
      {items.slice(0, first + more).map(children)}
      {left > 0 && (
        <li>
          <button type="button" onClick={() => setMore(more + MORE)}>
            {left > MORE ? `Show ${MORE} of ${left} more` : `Show ${left} more`}
          </button>
        </li>
      )}
    </ul>
  );
}
