import { type KeyboardEvent, useEffect, useId, useState } from "react";

import { useOperation } from "../../api/operations";
import { count } from "../../components/figures";
import styles from "./FileSearch.module.css";

const MOST = 10;
const PAUSE_MS = 150;

interface Props {
  label: string;
  /** Shown while nothing is typed. A field that has one keeps its text when it is left. */
  value?: string;
  onPick: (path: string) => void;
}

export function FileSearch({ label, value, onPick }: Props) {
  const id = useId();
  const [typed, setTyped] = useState<string>();
  const [focused, setFocused] = useState(false);
  const [active, setActive] = useState(0);
  const [entered, setEntered] = useState(false);
  const wanted = typed?.trim() ?? "";
  const query = useSettled(wanted);
  const search = useOperation("search_files", { query, limit: MOST }, { enabled: query !== "" });
  // Enter must never pick a match of what was typed before.
  const current = query === wanted && !search.isPlaceholderData;
  const found = current ? search.data : undefined;
  const matches = found?.matches ?? [];
  const open = focused && wanted !== "";
  const keeps = value !== undefined;
  const expanded = open && matches.length > 0;

  function pick(path: string) {
    setTyped(undefined);
    onPick(path);
  }

  // An Enter or a Tab that came before the matches takes the best of them.
  useEffect(() => {
    if (!entered || !found) return;
    setEntered(false);
    const [best] = found.matches;
    if (best && (open || keeps)) pick(best);
    else if (keeps && !focused) pick(wanted);
  });

  function press(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const match = matches[active];
    const enters = event.key === "Enter" && !event.nativeEvent.isComposing;
    if (event.key === "Tab" && keeps && open) return match ? pick(match) : setEntered(true);
    if (event.key === "Escape") setTyped(undefined);
    else if (enters && match) pick(match);
    else if (enters && open) setEntered(true);
    else if (step && expanded) setActive((active + step + matches.length) % matches.length);
    else return;
    event.preventDefault();
  }

  function status() {
    if (current && search.error) return search.error.message;
    if (!found) return "Searching…";
    if (found.total === 0) return "No file of the graph matches.";
    return found.total > MOST ? `The best ${MOST} of ${count(found.total, "file")}` : count(found.total, "file");
  }

  return (
    <div className={styles.search}>
      <label htmlFor={id} className="muted">
        {label}
      </label>
      <input
        id={id}
        role="combobox"
        aria-autocomplete="list"
        aria-expanded={expanded}
        aria-controls={expanded ? `${id}-list` : undefined}
        aria-activedescendant={expanded ? `${id}-${active}` : undefined}
        autoComplete="off"
        spellCheck={false}
        placeholder="Part of a path"
        value={typed ?? value ?? ""}
        onChange={(event) => {
          setTyped(event.target.value);
          setActive(0);
          setEntered(false);
        }}
        onKeyDown={press}
        onFocus={() => setFocused(true)}
        onBlur={() => {
          setFocused(false);
          if (keeps && typed !== undefined && !entered) pick(matches.length === 1 ? (matches[0] ?? wanted) : wanted);
        }}
      />
      {open && (
        <div className={styles.popup} onMouseDown={(event) => event.preventDefault()}>
          {expanded && (
            <ul id={`${id}-list`} role="listbox" aria-label="Matches">
              {matches.map((path, index) => (
                <li key={path} id={`${id}-${index}`} role="option" aria-selected={index === active} className="mono" onClick={() => pick(path)}>
                  {path}
                </li>
              ))}
            </ul>
          )}
          <p role="status" className="muted">
            {status()}
          </p>
        </div>
      )}
    </div>
  );
}

/** Each search walks the project, so it waits for a pause in the typing. */
function useSettled(text: string) {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return settled;
}
