import type { components } from "../../../web/src/api/schema";

export type Overview = components["schemas"]["GetChangeOverviewOutput"];

/** What is known about the change: an answer, or the reason that there is none. */
export type Reading = { overview: Overview } | { overview?: undefined; fault: string };
