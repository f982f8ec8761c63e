import { Notice } from "../../components/Notice";
import { Problem } from "../../components/Problem";
import type { Generation } from "./generation";
import { Outcome } from "./Outcome";

export function Progress({ generation }: { generation: Generation }) {
  const { state, error, answer } = generation;
  if (state === "running") {
    return (
      <Notice tone="accent" role="status">
        <div className="row">
          Waiting for the model… You can leave or reload this page.
          <button type="button" onClick={generation.cancel}>
            Cancel
          </button>
        </div>
      </Notice>
    );
  }
  if (error?.code === "CANCELLED") {
    return (
      <Notice tone="neutral" role="status">
        Cancelled. Documents that had already come are kept.
      </Notice>
    );
  }
  if (state === "interrupted") {
    return (
      <Notice tone="warn" role="status">
        The server stopped during the generation. The documents that it saved are listed below.
      </Notice>
    );
  }
  return answer ? <Outcome answer={answer} onDismiss={generation.dismiss} /> : <Problem error={error} />;
}
