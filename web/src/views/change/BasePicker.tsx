import { useEffect, useId, useState } from "react";
import styles from "./Change.module.css";

interface Props {
  base: string;
  onChange: (base: string) => void;
}

export function BasePicker({ base, onChange }: Props) {
  const [typed, setTyped] = useState(base);
  useEffect(() => setTyped(base), [base]);
  const id = useId();
  return (
    <form
      className={styles.base}
      onSubmit={(event) => {
        event.preventDefault();
        onChange(typed.trim());
      }}
    >
      <label htmlFor={id}>Base</label>
      <input
        id={id}
        list={`${id}-usual`}
        value={typed}
        placeholder="default branch"
        spellCheck={false}
        autoComplete="off"
        onChange={(event) => setTyped(event.target.value)}
      />
      <datalist id={`${id}-usual`}>
        <option value="HEAD">What is not committed</option>
        <option value="HEAD~1">With the last commit</option>
        <option value="@{upstream}">What is not pushed</option>
      </datalist>
      <button type="submit">Compare</button>
      {base && (
        <button type="button" onClick={() => onChange("")}>
          Reset
        </button>
      )}
    </form>
  );
}
