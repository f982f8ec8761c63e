import { Capped } from "../../components/Capped";
import { Sentence } from "../../components/Sentence";
import styles from "./Artifacts.module.css";

export function Paths({ items }: { items: { path: string; reason?: string }[] }) {
  return (
    <Capped items={items} first={10} className={styles.plain}>
      {({ path, reason }, index) => (
        <li key={index}>
          <code>{path}</code>
          {reason && <Sentence text={`: ${reason}`} />}
        </li>
      )}
    </Capped>
  );
}
