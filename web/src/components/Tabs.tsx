import type { KeyboardEvent, ReactNode } from "react";

import styles from "./Tabs.module.css";

interface Props<Value> {
  label: string;
  value: Value;
  onChange: (value: Value) => void;
  options: readonly { value: Value; label: ReactNode }[];
}

export function Tabs<Value extends string>({ label, value, onChange, options }: Props<Value>) {
  const chosen = options.findIndex((option) => option.value === value);
  const at = Math.max(chosen, 0);
  function move(event: KeyboardEvent<HTMLElement>) {
    const targets: Record<string, number> = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 };
    const target = targets[event.key];
    // With Alt or Meta, an arrow is the browser's back or forward.
    if (target === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    const tab = [...event.currentTarget.querySelectorAll("button")].at(target % options.length);
    tab?.focus();
    tab?.click();
  }
  return (
    <div role="tablist" aria-label={label} className={styles.tabs} onKeyDown={move}>
      {options.map((option, index) => (
        <button
          key={option.value}
          type="button"
          role="tab"
          aria-selected={index === chosen}
          tabIndex={index === at ? 0 : -1}
          onClick={() => onChange(option.value)}
        >
          {option.label}
        </button>
      ))}
    </div>
  );
}
