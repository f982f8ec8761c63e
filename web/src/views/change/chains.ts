import { type Check, type SelectedTest, TEST_STATES } from "./check";

/** How the change reaches one test file. */
export interface Chain {
  test: string;
  /** That of its selected tests which most needs attention. */
  state: SelectedTest["state"];
  reason: string;
  /** The changed file at the start; absent when none is known. */
  origin?: string;
  /** From the origin on. Absent when the way is no chain of imports. */
  between?: string[];
}

const URGENCY = Object.keys(TEST_STATES);

/** The chains of the `most` test files that most need attention, and how many files there are. */
export function chains(check: Check, most: number): { shown: Chain[]; total: number } {
  const urgency = (test: SelectedTest) => URGENCY.indexOf(test.state);
  const byFile = new Map<string, SelectedTest>();
  for (const test of [...check.tests.selected].sort((a, b) => urgency(a) - urgency(b))) {
    const file = test.id.split("::", 1)[0] ?? test.id;
    if (!byFile.has(file)) byFile.set(file, test);
  }
  const affected = new Map(check.on_the_way.map((file) => [file.path, file]));
  const changed = new Set(check.changed.flatMap(({ path, from }) => (from ? [path, from] : [path])));
  const distance = (file: string) =>
    changed.has(file) ? 0 : (affected.get(file)?.distance ?? Number.MAX_SAFE_INTEGER);

  const chain = ([test, { state, reason }]: [string, SelectedTest]): Chain => {
    const between: string[] = [];
    for (let via = affected.get(test)?.via; via; via = affected.get(via)?.via) between.unshift(via);
    const origin = between.shift();
    if (origin && changed.has(origin)) return { test, state, reason, origin, between };
    // A changed test, a fixture, a data file: the reason names the changed file, if there is one.
    const named = reason.split(/[\s,:]+/).find((word) => changed.has(word));
    return { test, state, reason, origin: changed.has(test) ? test : named };
  };
  const ranked = [...byFile].sort(
    ([a, one], [b, other]) => urgency(one) - urgency(other) || distance(a) - distance(b),
  );
  return { shown: ranked.slice(0, most).map(chain), total: byFile.size };
}
