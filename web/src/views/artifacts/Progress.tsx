import { Notice } from "../../components/Notice";
import { Problem } from "../../components/Problem";
import type { Generation } from "./generation";
import { Outcome } from "./Outcome";

export function Progress({ generation }: { generation: Generation }) {
  const { isPending, error, data } = generation;
  if (isPending) {
    return (
      <Notice tone="accent" role="status">
        <div className="row">
          Waiting for the model…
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
  return data ? <Outcome answer={data} onDismiss={generation.dismiss} /> : <Problem error={error} />;
}
