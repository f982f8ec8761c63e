import type { Output, Schema } from "../../api/operations";
import type { StatusFilter } from "./filters";

export type Failure = Schema<"FailureSummary">;

export interface ListedGroup {
  group: Schema<"FailureGroup">;
  members: Failure[];
  title: string;
}

export const isOpen = (failure: Failure) => failure.status !== "resolved";

export const firstLine = ({ error_type, error_message }: Pick<Failure, "error_type" | "error_message">) =>
  [error_type, error_message.split("\n", 1)[0]].filter(Boolean).join(": ");

export const countsResolved = (status: StatusFilter) => status === "resolved" || status === "all";

/** The groups of `analysis` with those of their failures that pass the filters, open ones first. */
export function withMembers(
  analysis: Output<"analyze_failures">,
  failures: Failure[],
  status: StatusFilter,
  text: string,
  linesToday: Map<string, number | null | undefined>,
): ListedGroup[] {
  const by = analysis.group_by === "pattern" ? "group_id" : analysis.group_by;
  const byKey = new Map<string | null, Failure[]>();
  for (const failure of countsResolved(status) ? failures : failures.filter(isOpen)) {
    byKey
      .set(failure[by], byKey.get(failure[by]) ?? [])
      .get(failure[by])
      ?.push(failure);
  }
  const words = text.toLowerCase().split(/\s+/);
  const passes = (it: Failure) => {
    const all = [it.id, it.test_name, it.file_path, it.error_type, it.error_message, it.label];
    const searched = all.join("\n").toLowerCase();
    const hasStatus = status === "all" || status === "open" || status === it.status;
    const places = [it.line_number, linesToday.get(it.id)].map((line) => `${it.file_path}:${line}`.toLowerCase());
    return hasStatus && words.every((word) => searched.includes(word) || places.some((place) => isPlace(word, place)));
  };
  return analysis.groups
    .map((group) => ({ group, members: inRange(group, byKey.get(group[by]) ?? []).filter(passes) }))
    .filter(({ members }) => members.length > 0)
    .map(({ group, members }) => {
      // A pattern blanks what varies, which hides the facts where nothing does.
      const [only, other] = new Set(members.map(firstLine));
      return { group, members, title: by === "group_id" && only && other === undefined ? only : group.name };
    })
    .sort((a, b) => Number(b.members.some(isOpen)) - Number(a.members.some(isOpen)));
}

/** Whether `word` is the end of `path:line`, or that with a column or the start of an absolute path. */
function isPlace(word: string, place: string): boolean {
  const [typed] = /^.*?:(?:\d+|$)/.exec(word.replaceAll("\\", "/")) ?? [];
  if (!typed) return false;
  return typed.endsWith(":") ? place.includes(typed) : place.endsWith(typed) || typed.endsWith(`/${place}`);
}

/** A range ends now, so it holds the newest. That leaves the clock and the zone to the server. */
function inRange(group: Schema<"FailureGroup">, failures: Failure[]) {
  const newest = [...failures].sort((a, b) => Date.parse(b.last_seen) - Date.parse(a.last_seen));
  const kept = new Set(newest.slice(0, group.count));
  return failures.filter((failure) => kept.has(failure));
}
