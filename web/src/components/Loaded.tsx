import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";

import { useConnection } from "../api/connection";
import styles from "./Loaded.module.css";
import { Problem } from "./Problem";
import { Spinner } from "./Spinner";

interface Props<Data> {
  query: UseQueryResult<Data, Error>;
  children: (data: Data) => ReactNode;
}

/** An answer that could not be renewed stays, under its error, so that forms in it keep their text. */
export function Loaded<Data>({ query, children }: Props<Data>) {
  const lost = useConnection() === "lost";
  if (query.data === undefined) return query.error ? <Problem error={query.error} /> : <Spinner />;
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
