import { useSyncExternalStore, type ChangeEvent } from "react";

/** What the tab's storage refused, being full or switched off. It lasts until a reload. */
const unstored = new Map<string, string>();
const listeners = new Set<() => void>();

/** Text that is not yet saved. It outlives its field, and a reload of the tab. */
export function useDraft(name: string): [string, (text: string) => void] {
  const key = `knockon.draft.${name}`;
  return [useSyncExternalStore(subscribe, () => read(key)), (text) => write(key, text)];
}

/** The props that bind a field to a draft, and a function that empties it. */
export function useDraftField(name: string) {
  const [value, set] = useDraft(name);
  const onChange = (event: ChangeEvent<{ value: string }>) => set(event.target.value);
  return [{ value, onChange }, () => set("")] as const;
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function read(key: string) {
  try {
    return unstored.get(key) ?? sessionStorage.getItem(key) ?? "";
  } catch {
    return "";
  }
}

function write(key: string, text: string) {
  try {
    if (text) sessionStorage.setItem(key, text);
    else sessionStorage.removeItem(key);
    unstored.delete(key);
  } catch {
    unstored.set(key, text);
  }
  listeners.forEach((listener) => listener());
}
