import { LoaderCircle } from "lucide-react";

import styles from "./Spinner.module.css";

export function Spinner() {
  return (
    <div aria-busy="true" className={styles.spinner}>
      <LoaderCircle size={16} aria-hidden />
      Loading…
    </div>
  );
}
