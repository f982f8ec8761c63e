import { useEffect } from "react";

import { useOperation } from "../../api/operations";
import { Field } from "../../components/Field";
import { Loaded } from "../../components/Loaded";
import { SearchBox } from "../../components/SearchBox";
import { useQueryParam } from "../../shell/address";
import { Choice } from "./Choice";
import { GROUPINGS, RANGES, STATUSES, useChoice } from "./filters";
import { GroupList } from "./GroupList";
import styles from "./Groups.module.css";
import { rememberListAddress } from "./listAddress";
import { countsResolved, withMembers } from "./members";

const MOST_FAILURES = 5000;

export function Groups() {
  const status = useChoice("status", STATUSES);
  const grouping = useChoice("by", GROUPINGS);
  const range = useChoice("range", RANGES);
  const [text] = useQueryParam("q");
  useEffect(rememberListAddress);
  const list = useOperation("list_failures", { limit: MOST_FAILURES });
  // Edits may have moved the line since the run, and an editor shows where it is now.
  const change = useOperation("get_change_overview", {}, { enabled: /:\d/.test(text) });
  const linesToday = new Map(change.data?.failures.map((it) => [it.id, it.line_today]));
  const groups = useOperation("analyze_failures", {
    group_by: grouping.value,
    time_range: range.value,
    include_resolved: countsResolved(status.value),
    limit: MOST_FAILURES,
  });
  return (
    <div className="stack">
      <div className={styles.filters} role="search">
        <Field label="Search">
          <SearchBox placeholder="Test, file:line, error or label" />
        </Field>
        <Choice label="Status" {...status} />
        <Choice label="Group by" {...grouping} />
        <Choice label="Last seen" {...range} />
      </div>
      <Loaded query={list}>
        {(all) => (
          <Loaded query={groups}>
            {(analysis) => <GroupList all={all} groups={withMembers(analysis, all.failures, status.value, text, linesToday)} />}
          </Loaded>
        )}
      </Loaded>
    </div>
  );
}
