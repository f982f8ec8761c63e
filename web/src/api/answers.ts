import { QueryClient } from "@tanstack/react-query";

/** The start of the key of every answer that follows the project. */
export const LIVE = "live";
/** The same for one that is asked for once. */
export const ONCE = "once";

// The server is on this machine, so it answers when the browser is offline too.
export const answers = new QueryClient({
  defaultOptions: {
    queries: { networkMode: "always", retry: false, refetchOnWindowFocus: false },
    mutations: { networkMode: "always" },
  },
});

/** Asks again where a lost server or a wrong token left no answer, and no change would bring one. */
export function retryUnanswered() {
  return answers.invalidateQueries({ queryKey: [ONCE], predicate: ({ state }) => state.status === "error" });
}

/**
 * Asks again for what is shown. An answer under way may predate the change, so it is awaited and
 * then asked for anew; cancelling it instead would starve a slow one while files keep changing.
 */
export async function refresh() {
  const joining = { cancelRefetch: false };
  const underWay = answers.getQueryCache().findAll({ queryKey: [LIVE], fetchStatus: "fetching" });
  await Promise.all([
    answers.invalidateQueries({ queryKey: [LIVE], fetchStatus: "idle" }, joining),
    ...underWay.map(async ({ queryKey, promise }) => {
      await promise?.catch(() => undefined);
      // The query stores its answer only after the promise has settled.
      await new Promise((resolve) => setTimeout(resolve));
      await answers.invalidateQueries({ queryKey, exact: true }, joining);
    }),
  ]);
}
