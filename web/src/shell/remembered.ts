import { useState } from "react";

const values = new Map<string, unknown>();

/** State that is as it was when its view is shown again. Without a `name` it is ordinary state. */
export function useRemembered<Value>(name: string | undefined, first: Value): [Value, (value: Value) => void] {
  const [own, setOwn] = useState({ name, value: first });
  const set = (value: Value) => {
    if (name !== undefined) values.set(name, value);
    setOwn({ name, value });
  };
  if (name === undefined) return [own.value, set];
  return [values.has(name) ? (values.get(name) as Value) : first, set];
}
