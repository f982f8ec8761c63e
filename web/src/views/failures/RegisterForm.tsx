import { useLocation } from "wouter";

import { useAction } from "../../api/operations";
import { Card } from "../../components/Card";
import { Field } from "../../components/Field";
import { Problem } from "../../components/Problem";
import { useDraftField } from "../../shell/draft";
import styles from "./Failure.module.css";

const LAST_LINE = 10_000_000;

export function RegisterForm() {
  const [, navigate] = useLocation();
  const register = useAction("register_pytest_failure");
  const [test, clearTest] = useDraftField("register.test");
  const [file, clearFile] = useDraftField("register.file");
  const [line, clearLine] = useDraftField("register.line");
  const [message, clearMessage] = useDraftField("register.message");
  const [traceback, clearTraceback] = useDraftField("register.traceback");
  const [locals, clearLocals] = useDraftField("register.locals");
  const [label] = useDraftField("register.label");
  const submit = () => {
    const failure = {
      test_name: test.value,
      file_path: file.value,
      line_number: Number(line.value),
      error_message: message.value,
      traceback: traceback.value,
      locals: variables(locals.value),
      label: label.value.trim() || undefined,
    };
    register.mutate(failure, {
      onSuccess: ({ failureId }) => {
        [clearTest, clearFile, clearLine, clearMessage, clearTraceback, clearLocals].forEach((clear) => clear());
        navigate(`/failures/${failureId}`);
      },
    });
  };
  return (
    <Card title="Register a pytest failure">
      <form
        className={`stack ${styles.form}`}
        onSubmit={(event) => {
          event.preventDefault();
          submit();
        }}
      >
        <p className="muted">For a failure that no run or report recorded. It resolves when its test passes.</p>
        <Field label="Test">
          <input required className="mono" placeholder="tests/test_cart.py::test_total" {...test} />
        </Field>
        <Field label="File" hint="Where the error was raised, from the project's root.">
          <input required className="mono" placeholder="src/cart.py" {...file} />
        </Field>
        <Field label="Line">
          <input required type="number" min={1} max={LAST_LINE} {...line} />
        </Field>
        <Field label="Error message">
          <input required className="mono" placeholder="KeyError: 'pear'" {...message} />
        </Field>
        <Field label="Traceback" hint="Optional.">
          <textarea rows={6} className="mono" {...traceback} />
        </Field>
        <Field label="Locals" hint="Optional: name = value, as pytest -l prints them.">
          <textarea rows={3} className="mono" {...locals} />
        </Field>
        <Field label="Label" hint="Optional: the environment, such as py3.12.">
          <input {...label} />
        </Field>
        <Problem error={register.error} />
        <div>
          <button type="submit" className="primary" disabled={register.isPending}>
            Register failure
          </button>
        </div>
      </form>
    </Card>
  );
}

/** A line that names no variable continues the one before, so nothing typed is dropped. */
function variables(text: string) {
  const entries = text
    .trim()
    .split(/\n(?=[\p{L}_][\p{L}\p{N}_.]*\s*=)/u)
    .filter(Boolean)
    .map((entry): [string, string] => {
      const [, name = "(unnamed)", value = entry] = /^([^\s=]+)\s*=(.*)/s.exec(entry) ?? [];
      return [name, value.trim()];
    });
  return Object.fromEntries(entries);
}
