import { useEffect, useState } from "react";

import { type Output, useOperation } from "../../api/operations";
import { Card } from "../../components/Card";
import { Loaded } from "../../components/Loaded";
import { SearchBox } from "../../components/SearchBox";
import { useQueryParam } from "../../shell/address";
import { EntryTable } from "./EntryTable";

const PAUSE_MS = 200;

/** A folder's entries, or the files below it that match the filter. */
export function Entries({ whole }: { whole: Output<"browse_coverage"> }) {
  const [typed] = useQueryParam("q");
  const [query, setQuery] = useState(typed.trim());
  useEffect(() => {
    const pause = setTimeout(() => setQuery(typed.trim()), PAUSE_MS);
    return () => clearTimeout(pause);
  }, [typed]);
  const found = useOperation("browse_coverage", { folder: whole.folder.path, query }, { enabled: query !== "" });
  const filter = <SearchBox aria-label="Filter files" placeholder="Filter files at any depth" />;
  return (
    <Card title="Files" actions={filter}>
      {query ? <Loaded query={found}>{(answer) => <EntryTable answer={answer} />}</Loaded> : <EntryTable answer={whole} />}
    </Card>
  );
}
