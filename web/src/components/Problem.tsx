import { ApiError } from "../api/operations";
import { Notice } from "./Notice";
import { Sentence } from "./Sentence";

export function Problem({ error }: { error: Error | null | undefined }) {
  if (!error) return null;
  return (
    <Notice tone="bad" role="alert">
      <strong>
        <Sentence text={error.message} />
      </strong>
      {error instanceof ApiError && error.help && (
        <p>
          Help: <Sentence text={error.help} />
        </p>
      )}
    </Notice>
  );
}
