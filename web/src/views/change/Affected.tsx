import { Link } from "wouter";
import { Capped } from "../../components/Capped";
import { Card } from "../../components/Card";
import { count } from "../../components/figures";
import styles from "./Change.module.css";
import { type Check, graphAddress, LISTS_ALL } from "./check";

export function Affected({ files, total }: { files: Check["affected"]; total: number }) {
  return (
    <Card title="Affected files">
      <Capped items={files} whole={{ total, command: LISTS_ALL }} first={10} className={styles.rows}>
        {({ path, distance, via }) => (
          <li key={path}>
            <div>
              <Link href={graphAddress(path)} className="mono">
                {path}
              </Link>
              <p className="muted">
                imports {via}
                {distance > 1 && ` · ${count(distance, "import")} from the change`}
              </p>
            </div>
          </li>
        )}
      </Capped>
    </Card>
  );
}
