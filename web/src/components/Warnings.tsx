import type { Schema } from "../api/operations";
import { Notice } from "./Notice";
import { Sentence } from "./Sentence";

const AT_FIRST = 3;
const AT_MOST = 200;

export function Warnings({ warnings }: { warnings: readonly Schema<"Warning">[] | null | undefined }) {
  if (!warnings?.length) return null;
  const items = warnings.slice(0, AT_MOST).map(({ message, path }, index) => (
    <li key={index}>
      {path && !message.includes(path) && <code>{path}: </code>}
      <Sentence text={message} />
    </li>
  ));
  return (
    <Notice tone="warn">
      <ul aria-label="Warnings">{items.slice(0, AT_FIRST)}</ul>
      {warnings.length > AT_FIRST && (
        <details>
          <summary>{warnings.length - AT_FIRST} more</summary>
          <ul>{items.slice(AT_FIRST)}</ul>
          {warnings.length > AT_MOST && <p>{warnings.length - AT_MOST} of them are not shown.</p>}
        </details>
      )}
    </Notice>
  );
}
