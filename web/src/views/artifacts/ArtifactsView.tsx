import { useOperation } from "../../api/operations";
import { Empty } from "../../components/Empty";
import { Loaded } from "../../components/Loaded";
import { Page } from "../../components/Page";
import { Problem } from "../../components/Problem";
import { Warnings } from "../../components/Warnings";
import { useQueryParam } from "../../shell/address";
import { Browser } from "./Browser";
import { GenerateForm } from "./GenerateForm";
import { useGeneration } from "./generation";
import { Progress } from "./Progress";

export default function ArtifactsView() {
  const list = useOperation("list_artifacts", {});
  const generation = useGeneration();
  const [composing, setComposing] = useQueryParam("generate");
  const actions = (
    <>
      {list.data?.artifacts.some((it) => it.state === "stale" && !it.superseded) && (
        <button type="button" disabled={generation.isPending} onClick={() => generation.refresh({})}>
          Refresh stale
        </button>
      )}
      <button type="button" aria-expanded={!!composing} onClick={() => setComposing(composing ? "" : "1")}>
        Generate…
      </button>
    </>
  );
  return (
    <Page title="Artifacts" actions={actions}>
      {composing && <GenerateForm generation={generation} />}
      <Problem error={generation.refusal} />
      <Progress generation={generation} />
      <Loaded query={list}>
        {({ artifacts, warnings }) => (
          <>
            <Warnings warnings={warnings} />
            <Browser artifacts={artifacts} generation={generation} />
            {artifacts.length === 0 && (
              <Empty title="No artifacts yet" command='knockon artifacts generate . -p "Write an overview"'>
                An artifact is a document about a file or folder that knows when it is out of date.{" "}
                <code>knockon artifacts save</code> keeps one of your own, and needs no model.
              </Empty>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}
