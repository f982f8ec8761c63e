/** The parts of a test's id, and where they stand in its file. */

export interface Part {
  /** The start of the test's id up to here, which `knockon run --test` takes too. */
  id: string;
  label: string;
}

/** The classes or groups of a test, its function, and in Python its parameters. */
export function partsOf(file: string, id: string): Part[] {
  const names = id.slice(file.length);
  const bracket = file.endsWith(".py") && names.endsWith("]") ? names.indexOf("[") : -1;
  const plain = bracket < 0 ? names : names.slice(0, bracket);
  const parts = [...plain.matchAll(/(?:::| > )(.*?)(?=::| > |$)/gs)].map(({ 0: whole, 1: label, index }) => ({
    id: file + plain.slice(0, index + whole.length),
    label: label || "(no name)",
  }));
  return bracket < 0 ? parts : [...parts, { id, label: names.slice(bracket) }];
}

/** The line that declares `label`, counted from 0: the least indented, and the first, from `start` on. */
export function lineOf(lines: string[], label: string, start: number): number | undefined {
  const name = label.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const call = `\\b(?:[fx]?(?:describe|it)|test|suite|context|specify)(?:\\.\\w+)*\\(\\s*(["'\`])${name}\\1`;
  const declares = new RegExp(`\\b(?:def|class|func|fn|mod)\\s+${name}\\b|${call}`);
  const indent = (at: number) => (lines[at] ?? "").search(/\S/);
  let found: number | undefined;
  for (let at = start; at < lines.length; at += 1) {
    // The end of the class or group that begins at `start`.
    if (found !== undefined && start > 0 && indent(at) >= 0 && indent(at) <= indent(start)) break;
    if (declares.test(lines[at] ?? "") && (found === undefined || indent(at) < indent(found))) found = at;
  }
  return found;
}
