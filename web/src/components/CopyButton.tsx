import { Check, Copy, X } from "lucide-react";
import { useEffect, useState } from "react";

import styles from "./CopyButton.module.css";

const OUTCOMES = {
  ready: { Icon: Copy, word: "Copy" },
  copied: { Icon: Check, word: "Copied" },
  refused: { Icon: X, word: "Not copied" },
};

/** `label` is its accessible name, such as "Copy the prompt". */
export function CopyButton({ text, label }: { text: string; label: string }) {
  const [outcome, setOutcome] = useState<keyof typeof OUTCOMES>("ready");
  useEffect(() => {
    const timer = setTimeout(() => setOutcome("ready"), 2000);
    return () => clearTimeout(timer);
  }, [outcome]);
  async function copy() {
    try {
      // Over plain HTTP from another machine, a page has no `clipboard` at all.
      await navigator.clipboard.writeText(text);
      setOutcome("copied");
    } catch {
      setOutcome("refused");
    }
  }
  const { Icon, word } = OUTCOMES[outcome];
  return (
    <button
      type="button"
      className={styles.copy}
      aria-label={outcome === "ready" ? label : `${word}: ${label}`}
      title={label}
      onClick={copy}
    >
      <Icon size={14} aria-hidden />
      <span aria-live="polite">{word}</span>
    </button>
  );
}
