import { type ReactNode, useEffect } from "react";

import { useProjectName } from "../shell/project";
import styles from "./Page.module.css";

export function Page({ title, actions, children }: { title: string; actions?: ReactNode; children?: ReactNode }) {
  const project = useProjectName();
  useEffect(() => {
    document.title = [title, project, "knockon"].filter(Boolean).join(" · ");
  }, [title, project]);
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
