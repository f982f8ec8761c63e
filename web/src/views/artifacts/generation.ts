import { useMutation, useQuery } from "@tanstack/react-query";

import { answers, LIVE } from "../../api/answers";
import { ApiError, type Input, request, type Schema } from "../../api/operations";

export type Generation = ReturnType<typeof useGeneration>;
/** `interrupted`: it was running in a server that has stopped since. */
type Latest = Omit<Schema<"Generation">, "state"> & { state: Schema<"Generation">["state"] | "interrupted" };

const PATH = "/api/generation";
const KEY = [LIVE, PATH];
const POLL_MS = 500;

/** The latest call that asks a model. The server runs it, so it outlives a reload and a closed tab. */
export function useGeneration() {
  const { data: latest } = useQuery({
    queryKey: KEY,
    queryFn: ({ signal }) => fetchLatest(signal),
    refetchInterval: ({ state }) => state.data?.state === "running" && POLL_MS,
  });
  const command = useMutation<Latest, ApiError, [name: string, input: object]>({
    mutationFn: ([name, input]) => request(`${PATH}/${name}`, input),
    onSuccess: async (next) => {
      // An answer under way may predate the command.
      await answers.cancelQueries({ queryKey: KEY });
      answers.setQueryData(KEY, next);
    },
    // Another tab may have started one.
    onError: () => answers.invalidateQueries({ queryKey: KEY }),
  });
  const failure = latest?.error;
  return {
    state: latest?.state,
    isPending: latest?.state === "running" || command.isPending,
    answer: latest?.answer,
    error: failure && new ApiError(200, failure.code, failure.error, failure.help),
    /** Why the last command was not carried out. */
    refusal: command.error,
    generate: (input: Input<"generate_artifact">) => command.mutate(["generate_artifact", input]),
    refresh: (input: Input<"refresh_artifacts">) => command.mutate(["refresh_artifacts", input]),
    cancel: () => command.mutate(["cancel", {}]),
    dismiss: () => command.mutate(["dismiss", {}]),
  };
}

async function fetchLatest(signal: AbortSignal): Promise<Latest> {
  const latest = await request<Latest>(PATH, undefined, signal);
  const before = answers.getQueryData<Latest>(KEY)?.state;
  const isLost = latest.state === "none" && (before === "running" || before === "interrupted");
  return isLost ? { state: "interrupted" } : latest;
}
