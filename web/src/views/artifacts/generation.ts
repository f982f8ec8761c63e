import { MutationObserver } from "@tanstack/react-query";
import { useSyncExternalStore } from "react";

import { answers, refresh } from "../../api/answers";
import { type ApiError, call, type Input, type Output } from "../../api/operations";

export type Generation = ReturnType<typeof useGeneration>;
type Answer = Output<"generate_artifact" | "refresh_artifacts">;
type Ask = (signal: AbortSignal) => Promise<Answer>;

// The server cancels a generation whose connection closes.
let stop = new AbortController();
// A model takes minutes, so the call's progress and outcome outlive a visit to another view.
const latest = new MutationObserver<Answer, ApiError, Ask>(answers, {
  mutationFn: (ask) => ask((stop = new AbortController()).signal),
  // One that failed or was cancelled may have done a part of its work.
  onSettled: () => void refresh(),
});
// Without a listener, an observer lets go of its call.
latest.subscribe(() => undefined);

/** The latest call that asks a model, of which one runs at a time. */
export function useGeneration() {
  const { isPending, data, error } = useSyncExternalStore(latest.subscribe, () => latest.getCurrentResult());
  return {
    isPending,
    data,
    error,
    generate: (input: Input<"generate_artifact">) => start((signal) => call("generate_artifact", input, signal)),
    refresh: (input: Input<"refresh_artifacts">) => start((signal) => call("refresh_artifacts", input, signal)),
    cancel: () => stop.abort(),
    dismiss: () => latest.reset(),
  };
}

function start(ask: Ask) {
  // The observer's result holds the error.
  latest.mutate(ask).catch(() => undefined);
}
