import type { Chain } from "./chains";

export interface Box {
  key: string;
  /** Absent for the box that stands for any other cause. */
  path?: string;
  column: number;
  /** The middle of the rows of the tests that it leads to. */
  row: number;
  /** How many files between it and the box before it are not drawn. */
  skipped: number;
  /** Present for a test. */
  chain?: Chain;
  /** The box before it, and whether an import joins them. */
  from?: { box: Box; imports: boolean };
}

/**
 * Each file has one way back to the change, so the chains form trees. With a row for each test
 * and the chains sorted, no two lines cross and none runs behind a box.
 */
export function layout(chains: Chain[]): { boxes: Box[]; columns: number } {
  const columns = 2 + Math.min(2, Math.max(0, ...chains.map((it) => it.between?.length ?? 0)));
  const order = (chain: Chain) => [chain.origin ?? "\uffff", ...drawn(chain), ""].join("\0");
  const sorted = [...chains].sort((a, b) => Number(order(a) > order(b)) - Number(order(a) < order(b)));
  const boxes = new Map<string, Box & { top: number }>();
  sorted.forEach((chain, row) => {
    const way = [chain.origin, ...drawn(chain), chain.test];
    let before: Box | undefined;
    way.forEach((path, step) => {
      const isTest = step === way.length - 1;
      const column = isTest ? columns - 1 : step;
      const key = `${column} ${path ?? ""}`;
      const box = boxes.get(key) ?? {
        key,
        path,
        column,
        row,
        top: row,
        skipped: step === 2 && !isTest ? (chain.between?.length ?? 2) - 2 : 0,
        chain: isTest ? chain : undefined,
        from: before && { box: before, imports: chain.between !== undefined },
      };
      box.row = (box.top + row) / 2;
      boxes.set(key, box);
      before = box;
    });
  });
  return { boxes: [...boxes.values()], columns };
}

/** Of a long chain, only the first and the last file. */
function drawn({ between = [] }: Chain): string[] {
  return between.filter((_, at) => at === 0 || at === between.length - 1);
}
