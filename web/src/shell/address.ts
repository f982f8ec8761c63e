import { useCallback } from "react";
// The router's own `useSearch` decodes the string, which would decode a value twice.
import { navigate, useSearch } from "wouter/use-browser-location";

interface Options {
  /** Leaves no step for the back button, as suits typing. */
  replace?: boolean;
}

/** A value of the query string, "" when absent, and its setter. */
export function useQueryParam(name: string): [string, (value: string, options?: Options) => void] {
  const value = new URLSearchParams(useSearch()).get(name) ?? "";
  return [value, useCallback((next, options) => setQuery({ [name]: next }, options), [name])];
}

/** Sets several values in one step. An empty one is removed, and those not named stay. */
export function useSetQuery() {
  return setQuery;
}

function setQuery(values: Record<string, string | number | null | undefined>, options?: Options) {
  const address = new URL(location.href);
  for (const [name, value] of Object.entries(values)) {
    const text = String(value ?? "");
    if (text) address.searchParams.set(name, text);
    else address.searchParams.delete(name);
  }
  if (address.href !== location.href) navigate(address.pathname + address.search, options);
}
