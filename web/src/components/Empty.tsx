import type { ReactNode } from "react";

import { Command } from "./Command";
import styles from "./Empty.module.css";

export function Empty({ title, command, children }: { title: string; command?: string; children?: ReactNode }) {
  return (
    <div className={styles.empty}>
      <strong>{title}</strong>
      {children && <div className="muted">{children}</div>}
      {command && <Command text={command} />}
    </div>
  );
}
