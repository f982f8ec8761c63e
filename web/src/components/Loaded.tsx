import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";

import { useConnection } from "../api/connection";
import { ApiError } from "../api/operations";
import styles from "./Loaded.module.css";
import { Notice } from "./Notice";
import { Problem } from "./Problem";
import { Sentence } from "./Sentence";
import { Spinner } from "./Spinner";

const GONE = ["FILE_NOT_FOUND", "ARTIFACT_NOT_FOUND"];

interface Props<Data> {
  query: UseQueryResult<Data, Error>;
  children: (data: Data) => ReactNode;
}

/** An answer that could not be renewed stays, under its error, so that forms in it keep their text. */
export function Loaded<Data>({ query, children }: Props<Data>) {
  const lost = useConnection() === "lost";
  if (query.data === undefined) return query.error ? <Problem error={query.error} /> : <Spinner />;
  if (query.error instanceof ApiError && GONE.includes(query.error.code)) {
    return (
      <Notice tone="warn" role="alert">
        What was shown here has been deleted or moved. <Sentence text={query.error.message} />.
      </Notice>
    );
  }
  const earlier = query.isFetching && (query.isPlaceholderData || !query.isFetchedAfterMount);
  return (
    <>
      {query.error && !lost && (
        <div className="stack">
          <Problem error={query.error} />
          <p className="muted">What follows is the last answer before that, and may be out of date.</p>
        </div>
      )}
      {earlier && <div aria-busy="true" className={styles.renewing} />}
      {children(query.data)}
    </>
  );
}
