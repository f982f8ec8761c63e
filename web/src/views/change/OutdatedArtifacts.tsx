import { Link } from "wouter";
import type { Schema } from "../../api/operations";
import { Badge } from "../../components/Badge";
import { Card } from "../../components/Card";
import { Capped } from "./Capped";
import styles from "./Change.module.css";

export function OutdatedArtifacts({ artifacts }: { artifacts: Schema<"Artifact">[] }) {
  return (
    <Card title="Outdated artifacts">
      <Capped items={artifacts} first={5} noun="artifact">
        {(shown) => (
          <ul className={styles.rows}>
            {shown.map(({ artifactPath, sourcePath, state, reason }) => (
              <li key={artifactPath}>
                <Badge tone="warn">{state === "orphaned" ? "Orphaned" : "Stale"}</Badge>
                <div>
                  <Link href={`/artifacts?${new URLSearchParams({ source: sourcePath })}`} className="mono">
                    {artifactPath}
                  </Link>
                  <p className="muted">{reason}</p>
                </div>
              </li>
            ))}
          </ul>
        )}
      </Capped>
    </Card>
  );
}
