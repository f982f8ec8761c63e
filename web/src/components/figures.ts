/** Only what is whole reads as 100%. */
export function percent(value: number | null | undefined): string {
  if (value == null) return "–";
  return value < 100 ? `${Math.min(value, 99.9).toFixed(1)}%` : "100%";
}

/** `1 file`, `1,200 files`. */
export function count(amount: number, one: string, several = `${one}s`): string {
  return `${amount.toLocaleString("en")} ${amount === 1 ? one : several}`;
}
