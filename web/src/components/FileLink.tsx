import { Link } from "wouter";

import styles from "./FileLink.module.css";

export function FileLink({ path, line }: { path: string; line?: number | null }) {
  const query = new URLSearchParams(line ? { file: path, line: String(line) } : { file: path });
  return (
    <Link href={`/coverage?${query}`} className={`mono ${styles.link}`}>
      {line ? `${path}:${line}` : path}
    </Link>
  );
}
