import { useSyncExternalStore } from "react";

export type Theme = "light" | "dark";

const KEY = "knockon.theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const listeners = new Set<() => void>();

export function useTheme(): Theme {
  return useSyncExternalStore(subscribe, current);
}

/** Choosing the system's theme goes back to following it. */
export function chooseTheme(theme: Theme) {
  if (theme === ofSystem()) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, theme);
  apply();
}

export function followTheme() {
  prefersDark.addEventListener("change", apply);
  addEventListener("storage", apply);
  apply();
}

function apply() {
  document.documentElement.dataset.theme = current();
  listeners.forEach((listener) => listener());
}

function current(): Theme {
  const chosen = localStorage.getItem(KEY);
  return chosen === "light" || chosen === "dark" ? chosen : ofSystem();
}

function ofSystem(): Theme {
  return prefersDark.matches ? "dark" : "light";
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}
