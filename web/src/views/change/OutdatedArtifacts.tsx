import { Link } from "wouter";
import type { Schema } from "../../api/operations";
import { Badge } from "../../components/Badge";
import { Capped } from "../../components/Capped";
import { Card } from "../../components/Card";
import styles from "./Change.module.css";

export function OutdatedArtifacts({ artifacts }: { artifacts: Schema<"Artifact">[] }) {
  return (
    <Card title="Outdated artifacts">
      <Capped items={artifacts} first={5} className={styles.rows}>
        {({ artifactPath, sourcePath, state, reason }) => (
          <li key={artifactPath}>
            <Badge tone="warn">{state === "orphaned" ? "Orphaned" : "Stale"}</Badge>
            <div>
              <Link href={`/artifacts?${new URLSearchParams({ source: sourcePath })}`} className="mono">
                {artifactPath}
              </Link>
              <p className="muted">{reason}</p>
            </div>
          </li>
        )}
      </Capped>
    </Card>
  );
}
