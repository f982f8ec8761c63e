import { Check } from "lucide-react";

import type { Schema } from "../../api/operations";
import { useDraft } from "../../shell/draft";
import styles from "./Steps.module.css";

interface Props {
  failureId: string;
  step: Schema<"Principle">;
  done: boolean;
  current: boolean;
  onClick: () => void;
}

export function StepButton({ failureId, step, done, current, onClick }: Props) {
  const [draft] = useDraft(`${failureId}.${step.number}`);
  return (
    <li>
      <button type="button" aria-current={current ? "step" : undefined} onClick={onClick}>
        <span className={styles.number} data-done={done}>
          {done ? <Check size={12} strokeWidth={3} aria-hidden /> : step.number}
        </span>
        <span className={styles.name}>{step.name}</span>
        <small>{draft ? "draft" : done && "saved"}</small>
      </button>
    </li>
  );
}
