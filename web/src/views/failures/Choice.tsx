import { Field } from "../../components/Field";

interface Props {
  label: string;
  choices: Record<string, string>;
  value: string;
  set: (value: string) => void;
}

export function Choice({ label, choices, value, set }: Props) {
  return (
    <Field label={label}>
      <select value={value} onChange={(event) => set(event.target.value)}>
        {Object.entries(choices).map(([choice, text]) => (
          <option key={choice} value={choice}>
            {text}
          </option>
        ))}
      </select>
    </Field>
  );
}
