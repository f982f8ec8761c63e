import { useRef } from "react";

import { useAction, type Schema } from "../../api/operations";
import { Field } from "../../components/Field";
import { Problem } from "../../components/Problem";
import { useDraft } from "../../shell/draft";
import styles from "./Failure.module.css";

interface Props {
  failureId: string;
  step: Schema<"Principle">;
  notes: Schema<"Note">[];
  onEdit: () => void;
  onSaved: (next: number | undefined) => void;
}

export function StepForm({ failureId, step, notes, onEdit, onSaved }: Props) {
  const [draft, setDraft] = useDraft(`${failureId}.${step.number}`);
  const save = useAction("debug_with_principle");
  const field = useRef<HTMLTextAreaElement>(null);
  const submit = () => {
    // The button is about to be disabled, and the next step is typed here.
    field.current?.focus();
    const note = { failure_id: failureId, principle_number: step.number, analysis: draft };
    // The promise outlives the page, so a saved note never comes back as a draft. `onSuccess` does not.
    save.mutateAsync(note, { onSuccess: (answer) => onSaved(answer.next_principle?.number) }).then(
      () => setDraft(""),
      () => undefined,
    );
  };
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        submit();
      }}
    >
      <Field label={step.name} hint={step.guidance}>
        <textarea
          ref={field}
          rows={4}
          value={draft}
          readOnly={save.isPending}
          onChange={(event) => {
            setDraft(event.target.value);
            onEdit();
          }}
        />
      </Field>
      <Problem error={save.error} />
      <div className="row">
        <button type="submit" className="primary" disabled={!draft.trim() || save.isPending}>
          Save step
        </button>
        {notes.length > 0 && <span className="muted">This adds to the notes below.</span>}
      </div>
      {notes.map((note, index) => (
        <p key={index} className={styles.note}>
          {note.analysis}
        </p>
      ))}
    </form>
  );
}
