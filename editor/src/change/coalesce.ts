/**
 * Runs `work` one at a time. Any number of calls during a run bring exactly one more, so the last
 * run starts after the last call. `work` must not reject.
 */
export function coalesce(work: () => Promise<void>): () => void {
  let isRunning = false;
  let isWanted = false;
  const drain = async () => {
    isRunning = true;
    try {
      while (isWanted) {
        isWanted = false;
        await work();
      }
    } finally {
      isRunning = false;
    }
  };
  return () => {
    isWanted = true;
    if (!isRunning) void drain();
  };
}
