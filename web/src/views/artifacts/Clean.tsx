import { useOperation } from "../../api/operations";
import { Confirm } from "../../components/Confirm";
import { Problem } from "../../components/Problem";
import { Warnings } from "../../components/Warnings";
import { Paths } from "./Paths";

/** Deletes the orphans that it showed, and no others. */
export function Clean({ onConfirm }: { onConfirm: (ids: string[]) => void }) {
  const plan = useOperation("clean_artifacts", { dryRun: true });
  const orphans = plan.data?.artifacts ?? [];
  return (
    <>
      <Problem error={plan.error} />
      <Warnings warnings={plan.data?.warnings} />
      {orphans.length > 0 && (
        <div>
          <Confirm
            label="Delete orphans"
            title="Delete the artifacts whose source is gone?"
            onConfirm={() => onConfirm(orphans.map((it) => it.artifactId))}
          >
            <Paths items={orphans.map((it) => ({ path: it.artifactPath }))} />
          </Confirm>
        </div>
      )}
    </>
  );
}
