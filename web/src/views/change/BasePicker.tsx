import { useEffect, useId, useState } from "react";
import { useOperation } from "../../api/operations";
import styles from "./Change.module.css";

interface Props {
  base: string;
  onChange: (base: string) => void;
}

const SUBJECT_LETTERS = 60;

export function BasePicker({ base, onChange }: Props) {
  const [typed, setTyped] = useState(base);
  useEffect(() => setTyped(base), [base]);
  const id = useId();
  const { branches = [], commits = [] } = useOperation("get_project", {}).data ?? {};
  const isListed = ["", "HEAD", ...branches, ...commits.map((it) => it.id)].includes(base);
  return (
    <form
      className={styles.base}
      onSubmit={(event) => {
        event.preventDefault();
        onChange(typed.trim());
      }}
    >
      <label htmlFor={id}>Compare with</label>
      <select id={id} value={base} onChange={(event) => onChange(event.target.value)}>
        <option value="">The default branch</option>
        <option value="HEAD">HEAD: what is not committed</option>
        {!isListed && <option>{base}</option>}
        <optgroup label="Branches">
          {branches.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </optgroup>
        <optgroup label="Recent commits">
          {commits.map(({ id: commit, subject }) => (
            <option key={commit} value={commit}>
              {commit.slice(0, 7)} {subject.slice(0, SUBJECT_LETTERS)}
            </option>
          ))}
        </optgroup>
      </select>
      <input
        aria-label="Base"
        value={typed}
        placeholder="or any revision"
        spellCheck={false}
        autoComplete="off"
        onChange={(event) => setTyped(event.target.value)}
      />
      <button type="submit">Compare</button>
      {base && (
        <button type="button" onClick={() => onChange("")}>
          Reset
        </button>
      )}
    </form>
  );
}
