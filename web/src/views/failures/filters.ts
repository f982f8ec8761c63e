import type { Schema } from "../../api/operations";
import { useQueryParam } from "../../shell/address";

/** The first choice of each is the default. */
export const STATUSES = {
  open: "Open",
  new: "New",
  in_progress: "In progress",
  resolved: "Resolved",
  all: "All",
} satisfies Record<Schema<"FailureStatus"> | "open" | "all", string>;

export const GROUPINGS: Record<Schema<"GroupBy">, string> = {
  pattern: "Cause",
  error_type: "Error type",
  file_path: "File",
};

export const RANGES: Record<Schema<"TimeRange">, string> = {
  all: "Any time",
  today: "Today",
  week: "Last 7 days",
  month: "Last 30 days",
};

export type StatusFilter = keyof typeof STATUSES;

/** A parameter of the address that takes one of `choices`. */
export function useChoice<T extends string>(name: string, choices: Record<T, string>) {
  const [typed, set] = useQueryParam(name);
  const values = Object.keys(choices) as [T, ...T[]];
  return {
    choices,
    value: values.find((it) => it === typed) ?? values[0],
    set: (value: string) => set(value === values[0] ? "" : value),
  };
}
