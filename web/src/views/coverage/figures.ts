export function percent(value: number | null | undefined): string {
  if (value == null) return "–";
  return value === 100 ? "100%" : `${value.toFixed(1)}%`;
}

/** `1 file`, `1,200 files`. */
export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}
