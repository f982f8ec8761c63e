import { Link } from "wouter";
import { Card } from "../../components/Card";
import { Capped } from "./Capped";
import styles from "./Change.module.css";
import { type Check, count, graphAddress } from "./check";

export function Affected({ files, total }: { files: Check["affected"]; total: number }) {
  return (
    <Card title="Affected files">
      <Capped items={files} total={total} first={10} noun="file">
        {(shown) => (
          <ul className={styles.rows}>
            {shown.map(({ path, distance, via }) => (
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
            ))}
          </ul>
        )}
      </Capped>
    </Card>
  );
}
