import { Link } from "wouter";

import { ranges } from "../../api/lineSets";
import { count } from "../../components/figures";
import styles from "./Coverage.module.css";

const SHOWN = 8;

/** `net` is the count that stands in where the lines themselves could not be followed. */
export function LineLinks({ path, set, net }: { path: string; set: string; net?: number }) {
  const all = ranges(set);
  if (all.length === 0) return net ? `${count(net, "line")}, net` : "–";
  return (
    <span className={styles.badges}>
      {all.slice(0, SHOWN).map(([first, last]) => (
        <Link key={first} className="mono" href={`/coverage?${new URLSearchParams({ file: path, line: String(first) })}`}>
          {first === last ? first : `${first}–${last}`}
        </Link>
      ))}
      {all.length > SHOWN && `and ${count(all.length - SHOWN, "more range")}`}
    </span>
  );
}
