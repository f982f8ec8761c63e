import type { components } from "../../../web/src/api/schema";

export type Overview = components["schemas"]["GetChangeOverviewOutput"];

/** What is known about the change: an answer, or the reason that there is none. */
export type Reading = { overview: Overview } | { overview?: undefined; fault: string };

/** Both ends count, and the first line is 1. */
export type Span = [first: number, last: number];

/** The spans of a set such as `3-5,9`. */
export function spans(set: string): Span[] {
  return set
    .split(",")
    .filter(Boolean)
    .map((span) => {
      const [first = 1, last = first] = span.split("-").map(Number);
      return [first, last];
    });
}

export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}
