import type { Output } from "../../api/operations";
import { Capped } from "../../components/Capped";
import { Card } from "../../components/Card";
import { Time } from "../../components/Time";
import styles from "./Failure.module.css";
import { PRINCIPLES } from "./principles";

type Info = Output<"get_failure_info">;

interface Moment {
  at: string;
  what: string;
  note?: string;
}

export function History({ failure }: { failure: Info }) {
  const times = (count: number) => (count === 1 ? "once" : `${count} times`);
  return (
    <Card title="History">
      <div className="stack">
        <p className="muted">
          Failed {times(failure.count)}
          {failure.reopened > 0 && `, and came back ${times(failure.reopened)}`}.
          {failure.flaky && " It has passed and failed on the same files, so one pass proves little."}
        </p>
        <Capped items={moments(failure)} first={12} className={styles.history}>
          {({ at, what, note }, index) => (
            <li key={index}>
              {what}{" "}
              <span className="muted">
                <Time value={at} />
              </span>
              {note && <p className={styles.note}>{note}</p>}
            </li>
          )}
        </Capped>
      </div>
    </Card>
  );
}

/** Newest first. */
function moments(failure: Info) {
  const all: Moment[] = (failure.notes ?? []).map((note) => {
    const name = PRINCIPLES[note.principle_number - 1]?.name;
    const earlier = note.session_id === failure.session_id ? "" : " (earlier session)";
    const what = `Step ${note.principle_number}: ${name}${earlier}`;
    return { at: note.completed_at, what, note: note.analysis };
  });
  if (failure.resolved_at) all.push({ at: failure.resolved_at, what: "Closed" });
  if (failure.count > 1) all.push({ at: failure.last_seen, what: "Last failed" });
  all.push({ at: failure.first_seen, what: "First failed" });
  return all.sort((a, b) => Date.parse(b.at) - Date.parse(a.at));
}
