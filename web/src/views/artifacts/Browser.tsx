import { useState } from "react";

import { useAction } from "../../api/operations";
import { Card } from "../../components/Card";
import { Empty } from "../../components/Empty";
import { Notice } from "../../components/Notice";
import { Problem } from "../../components/Problem";
import { Warnings } from "../../components/Warnings";
import { useQueryParam } from "../../shell/address";
import styles from "./Artifacts.module.css";
import { Clean } from "./Clean";
import { Document } from "./Document";
import type { Generation } from "./generation";
import { Index } from "./Index";
import { Paths } from "./Paths";
import { type Artifact, isAbout } from "./tree";

export function Browser({ artifacts, generation }: { artifacts: Artifact[]; generation: Generation }) {
  const [id] = useQueryParam("id");
  const [source] = useQueryParam("source");
  const remove = useAction("delete_artifact");
  const clean = useAction("clean_artifacts");
  const last = clean.submittedAt > remove.submittedAt ? clean : remove;
  const deleted = last.data && ("deleted" in last.data ? [last.data.deleted] : last.data.artifacts);
  const chosen = choose(artifacts, id, source);
  const gone = useGone(chosen, artifacts, `${id} ${source}`);
  const isTold = deleted?.some((it) => it.artifactPath === gone) || last.isPending;
  return (
    <>
      <Problem error={last.error} />
      {gone && !isTold && (
        <Notice tone="warn" role="status">
          <code>{gone}</code> was deleted while it was shown.
        </Notice>
      )}
      {deleted && (
        <Notice tone="neutral" role="status">
          <Paths
            items={deleted.map(({ artifactPath, backupPath }) => ({
              path: artifactPath,
              reason: backupPath ? `deleted, with its text kept in \`${backupPath}\`` : "deleted",
            }))}
          />
        </Notice>
      )}
      <Warnings warnings={last.data?.warnings} />
      {artifacts.length > 0 && (
        <div className={styles.browser}>
          <Card>
            <div className="stack">
              <Index artifacts={artifacts} chosen={chosen} />
              {artifacts.some((it) => it.state === "orphaned") && (
                <Clean onConfirm={(artifactIds) => clean.mutate({ artifactIds })} />
              )}
            </div>
          </Card>
          {chosen ? (
            <Document
              key={`${chosen.artifactId} ${chosen.createdAt}`}
              artifact={chosen}
              generation={generation}
              deletedAt={
                last.isPending || deleted?.some((it) => it.artifactId === chosen.artifactId) ? last.submittedAt : 0
              }
              onDelete={() => remove.mutate({ artifactId: chosen.artifactId })}
            />
          ) : (
            <Empty title={id ? "That artifact no longer exists" : `No artifact is about ${source}`}>
              Choose one from the tree, or generate one.
            </Empty>
          )}
        </div>
      )}
    </>
  );
}

/** The path of the artifact that was shown at this address, if it no longer exists. */
function useGone(chosen: Artifact | undefined, artifacts: Artifact[], address: string) {
  const [shown, setShown] = useState({ address, path: chosen?.artifactPath });
  const isGone = shown.address === address && shown.path !== undefined && !artifacts.some((it) => it.artifactPath === shown.path);
  if (!isGone && (shown.address !== address || shown.path !== chosen?.artifactPath)) setShown({ address, path: chosen?.artifactPath });
  return isGone ? shown.path : undefined;
}

function choose(all: Artifact[], id: string, source: string) {
  if (id) return all.find((it) => it.artifactId === id);
  const artifacts = all.filter((it) => !it.superseded);
  if (!source) return artifacts.find((it) => it.sourcePath === ".") ?? artifacts[0];
  return artifacts.find((it) => it.sourcePath === source) ?? artifacts.find((it) => isAbout(it, source));
}
