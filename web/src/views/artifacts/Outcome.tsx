import { Link } from "wouter";

import type { Output } from "../../api/operations";
import { Capped } from "../../components/Capped";
import { Card } from "../../components/Card";
import { Notice } from "../../components/Notice";
import { Sentence } from "../../components/Sentence";
import { Warnings } from "../../components/Warnings";
import styles from "./Artifacts.module.css";
import { Paths } from "./Paths";

interface Props {
  answer: Output<"generate_artifact">;
  onDismiss: () => void;
}

export function Outcome({ answer, onDismiss }: Props) {
  const { artifacts, errors, skipped = [], requests = [], usage } = answer;
  const parts = [
    requests.length > 0 ? "Nothing was sent" : `${artifacts.length} written`,
    errors.length > 0 && `${errors.length} failed`,
    skipped.length > 0 && `${skipped.length} skipped`,
  ];
  const faults = [
    { tone: "bad", items: errors.map(({ path, error, help }) => ({ path, reason: `${error}; ${help}` })) },
    { tone: "warn", items: skipped },
  ] as const;
  const dismiss = (
    <button type="button" onClick={onDismiss}>
      Dismiss
    </button>
  );
  return (
    <Card title={<span role="status">{parts.filter(Boolean).join(", ")}</span>} actions={dismiss}>
      <div className="stack">
        {faults.map(
          ({ tone, items }) =>
            items.length > 0 && (
              <Notice key={tone} tone={tone} role="alert">
                <Paths items={items} />
              </Notice>
            ),
        )}
        <Warnings warnings={answer.warnings} />
        {artifacts.length > 0 && (
          <Capped items={artifacts} first={8} className={styles.plain}>
            {({ artifactId, artifactPath, backupPath }) => (
              <li key={artifactId}>
                <Link href={`/artifacts?id=${artifactId}`} className="mono">
                  {artifactPath}
                </Link>
                {backupPath && <Sentence text={` The text that was there is kept in \`${backupPath}\`.`} />}
              </li>
            )}
          </Capped>
        )}
        {answer.summary && <p className={styles.words}>{answer.summary}</p>}
        {requests.map(({ path, url, estimatedTokens, body }) => (
          <details key={path}>
            <summary>
              <code>{path}</code>: about {estimatedTokens} tokens would go to <code>{url}</code>
            </summary>
            <pre className={styles.request} tabIndex={0}>
              {JSON.stringify(body, null, 2)}
            </pre>
          </details>
        ))}
        {answer.filesUsed.length > 0 && (
          <details>
            <summary>Files used: {answer.filesUsed.length}</summary>
            <Paths items={answer.filesUsed.map((path) => ({ path }))} />
          </details>
        )}
        {answer.filesLeftOut.length > 0 && (
          <details>
            <summary>Files left out: {answer.filesLeftOut.length}</summary>
            <Paths items={answer.filesLeftOut} />
          </details>
        )}
        {answer.model && requests.length === 0 && (
          <p className="muted">
            {answer.model} used {usage.inputTokens} tokens of input, {usage.outputTokens} of output and{" "}
            {usage.thoughtTokens} of thought.
          </p>
        )}
      </div>
    </Card>
  );
}
