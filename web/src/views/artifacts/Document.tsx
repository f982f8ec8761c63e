import { useState } from "react";

import { useOperation } from "../../api/operations";
import { Badge } from "../../components/Badge";
import { Card } from "../../components/Card";
import { Confirm } from "../../components/Confirm";
import { Loaded } from "../../components/Loaded";
import { Notice } from "../../components/Notice";
import { Sentence } from "../../components/Sentence";
import { Time } from "../../components/Time";
import styles from "./Artifacts.module.css";
import { Content } from "./Content";
import type { Generation } from "./generation";
import { State } from "./State";
import { Subject } from "./Subject";
import type { Artifact } from "./tree";

interface Props {
  artifact: Artifact;
  generation: Generation;
  /** When its deletion was asked for, or 0. */
  deletedAt: number;
  onDelete: () => void;
}

export function Document({ artifact, generation, deletedAt, onDelete }: Props) {
  // What is being deleted is not asked for again, but what has been restored since is.
  const [openedAt] = useState(Date.now);
  const leaving = deletedAt > openedAt;
  const { artifactId, artifactPath, state, reason, edited } = artifact;
  const query = useOperation("get_artifact", { artifactId }, { enabled: !leaving });
  const prompt = query.data?.prompt;
  const actions = (
    <>
      <State artifact={artifact} />
      {edited && <Badge tone="neutral">Edited</Badge>}
      {prompt && state !== "orphaned" && !artifact.superseded && (
        <button
          type="button"
          disabled={generation.isPending}
          onClick={() => generation.refresh({ artifactIds: [artifactId] })}
        >
          Refresh
        </button>
      )}
      <Confirm label="Delete" title="Delete this artifact?" disabled={leaving} onConfirm={onDelete}>
        <code>{artifactPath}</code>
      </Confirm>
    </>
  );
  return (
    <div className={styles.pair}>
      <Card title={artifact.type} actions={actions}>
        <div className="stack">
          <div className={styles.origin}>
            <code>{artifactPath}</code>
            <p>
              {artifact.model ? `Written by ${artifact.model}, ` : "Saved "}
              <Time value={artifact.createdAt} />
            </p>
            {prompt && (
              <details>
                <summary>Its prompt</summary>
                <p className={styles.words}>{prompt}</p>
              </details>
            )}
          </div>
          {reason && (
            <Notice tone={artifact.superseded ? "neutral" : "warn"}>
              <Sentence text={reason} />
            </Notice>
          )}
          <Loaded query={query}>{({ content }) => <Content path={artifactPath} text={content} />}</Loaded>
        </div>
      </Card>
      {state !== "orphaned" && <Subject path={artifact.sourcePath} />}
    </div>
  );
}
