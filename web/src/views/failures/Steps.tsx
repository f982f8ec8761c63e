import type { Output } from "../../api/operations";
import { Badge } from "../../components/Badge";
import { Card } from "../../components/Card";
import { useQueryParam } from "../../shell/address";
import { PRINCIPLES } from "./principles";
import { StepButton } from "./StepButton";
import { StepForm } from "./StepForm";
import styles from "./Steps.module.css";

export function Steps({ failure }: { failure: Output<"get_failure_info"> }) {
  const [chosen, choose] = useQueryParam("step");
  const current = PRINCIPLES.find((it) => `${it.number}` === chosen) ?? failure.next_principle;
  const notes = (failure.notes ?? []).filter((note) => note.session_id === failure.session_id);
  const done = new Set(notes.map((note) => note.principle_number));
  const progress = failure.next_principle ? (
    <span className="muted">{done.size} of 9 saved</span>
  ) : (
    <Badge tone="accent">Complete</Badge>
  );
  return (
    <Card title="The nine steps" actions={<span role="status">{progress}</span>}>
      <div className="stack">
        <ol className={styles.steps}>
          {PRINCIPLES.map((step) => (
            <StepButton
              key={step.number}
              failureId={failure.id}
              step={step}
              done={done.has(step.number)}
              current={step.number === current?.number}
              onClick={() => choose(`${step.number}`, { replace: true })}
            />
          ))}
        </ol>
        {current && (
          <StepForm
            failureId={failure.id}
            step={current}
            notes={notes.filter((note) => note.principle_number === current.number).reverse()}
            // Else a note that an agent saves meanwhile would move the form on to the next step.
            onEdit={() => chosen === `${current.number}` || choose(`${current.number}`, { replace: true })}
            onSaved={(next) => choose(next ? `${next}` : "", { replace: true })}
          />
        )}
        {!failure.next_principle && !failure.verified && (
          <p>Every step has a note, but only a passing run shows that the fault is fixed.</p>
        )}
      </div>
    </Card>
  );
}
