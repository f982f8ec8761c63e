import { ArrowLeftRight } from "lucide-react";

import { useOperation } from "../../api/operations";
import { Empty } from "../../components/Empty";
import { Loaded } from "../../components/Loaded";
import { Warnings } from "../../components/Warnings";
import { useQueryParam, useSetQuery } from "../../shell/address";
import { Chain } from "./Chain";
import { FileSearch } from "./FileSearch";

export function Path() {
  const [from, setFrom] = useQueryParam("from");
  const [to, setTo] = useQueryParam("to");
  const setQuery = useSetQuery();
  const chosen = from !== "" && to !== "";
  const query = useOperation("find_dependency_path", { from, to }, { enabled: chosen });
  return (
    <>
      <div className="row">
        <FileSearch label="From" value={from} onPick={setFrom} />
        <FileSearch label="To" value={to} onPick={setTo} />
        <button onClick={() => setQuery({ from: to, to: from })}>
          <ArrowLeftRight size={14} aria-hidden />
          Swap
        </button>
      </div>
      {chosen ? (
        <Loaded query={query}>
          {(path) => (
            <>
              <Warnings warnings={path.warnings} />
              {path.found ? (
                <Chain files={path.chain} marked={[path.from, path.to]} />
              ) : (
                <Empty title="No chain of imports was found">
                  {path.reverse_found ? "There is one the other way: swap the files." : "There is none the other way either."}
                </Empty>
              )}
            </>
          )}
        </Loaded>
      ) : (
        <Empty title="Choose two files">This shows a shortest chain of imports by which the first depends on the second.</Empty>
      )}
    </>
  );
}
