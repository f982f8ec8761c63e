import { useRef } from "react";

import { type Input, useAction } from "../../api/operations";

export type Generation = ReturnType<typeof useGeneration>;

/** The latest call that asks a model, of which one runs at a time. */
export function useGeneration() {
  const stop = useRef(new AbortController());
  // The server cancels a generation whose connection closes.
  const signal = () => (stop.current = new AbortController()).signal;
  const generate = useAction("generate_artifact", signal);
  const refresh = useAction("refresh_artifacts", signal);
  const { isPending, data, error } = refresh.submittedAt > generate.submittedAt ? refresh : generate;
  return {
    isPending,
    data,
    error,
    generate: (input: Input<"generate_artifact">) => generate.mutate(input),
    refresh: (input: Input<"refresh_artifacts">) => refresh.mutate(input),
    cancel: () => stop.current.abort(),
    dismiss: () => [generate, refresh].forEach((action) => action.reset()),
  };
}
