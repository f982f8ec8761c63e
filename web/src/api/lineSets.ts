// The API writes a set of lines as `3-5,9`.

/** Both ends count, and the first line is 1. */
export type LineRange = [first: number, last: number];

export function ranges(set: string): LineRange[] {
  return (set ? set.split(",") : []).map((range) => {
    const [first, last = first] = range.split("-");
    return [Number(first), Number(last)];
  });
}

export function lineNumbers(set: string): number[] {
  return ranges(set).flatMap(([first, last]) => Array.from({ length: last - first + 1 }, (_, at) => first + at));
}
