import { type ReactNode, useEffect } from "react";

import styles from "./Page.module.css";

export function Page({ title, actions, children }: { title: string; actions?: ReactNode; children?: ReactNode }) {
  useEffect(() => {
    document.title = `${title} · knockon`;
  }, [title]);
  return (
    <div className={styles.page}>
      <div className={styles.top}>
        <h1>{title}</h1>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </div>
  );
}
