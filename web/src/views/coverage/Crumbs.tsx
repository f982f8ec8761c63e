import { Link } from "wouter";

import styles from "./Coverage.module.css";
import { addressOf } from "./places";

export function Crumbs({ path, tab }: { path: string; tab: string }) {
  if (!path) return null;
  const names = path.split("/");
  return (
    <nav aria-label="Folders" className={styles.crumbs}>
      {["All files", ...names.slice(0, -1)].map((name, depth) => (
        <span key={depth}>
          <Link href={addressOf({ path: names.slice(0, depth).join("/"), is_folder: true }, tab)}>{name}</Link>
          <span aria-hidden="true"> / </span>
        </span>
      ))}
      <strong aria-current="page">{names.at(-1)}</strong>
    </nav>
  );
}
