import { useOperation } from "../../api/operations";
import { Empty } from "../../components/Empty";
import { Loaded } from "../../components/Loaded";
import { Warnings } from "../../components/Warnings";
import { useQueryParam, useSetQuery } from "../../shell/address";
import { count } from "../../components/figures";
import { Cycle } from "./Cycle";
import { Pager } from "./Pager";

const PAGE = 50;

export function Cycles() {
  const [edges] = useQueryParam("edges");
  const [chosen, setChosen] = useQueryParam("cycle");
  const [offsetText] = useQueryParam("offset");
  const setQuery = useSetQuery();
  const offset = /^\d{1,9}$/.test(offsetText) ? Number(offsetText) : 0;
  const query = useOperation("find_cycles", { all_edges: edges === "all", limit: PAGE, offset });
  return (
    <>
      <label className="row">
        <input
          type="checkbox"
          checked={edges === "all"}
          onChange={(event) => setQuery({ edges: event.target.checked ? "all" : "", offset: "" })}
        />
        Count type, lazy and implied imports too
      </label>
      <Loaded query={query}>
        {({ cycles, total, warnings }) => {
          // A group is named by one of its files, so that it stays chosen when the order changes.
          const group = cycles.find(({ files }) => files.includes(chosen)) ?? cycles[0];
          return (
            <>
              <Warnings warnings={warnings} />
              {total === 0 && <Empty title="No cycle was found">No file imports itself through others.</Empty>}
              {total > 0 && (
                <div className="row">
                  <strong>{count(total, "group")} of files that import each other</strong>
                  <select aria-label="Group" value={group?.files[0]} onChange={(event) => setChosen(event.target.value)}>
                    {cycles.map(({ files, size, example }) => (
                      <option key={files[0]} value={files[0]}>
                        {count(size, "file")}: {example[0]}
                      </option>
                    ))}
                  </select>
                  <Pager offset={offset} size={PAGE} total={total} onChange={(next) => setQuery({ offset: next || "" })} />
                </div>
              )}
              {group && <Cycle key={group.files[0]} group={group} />}
            </>
          );
        }}
      </Loaded>
    </>
  );
}
