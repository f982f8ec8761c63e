import { Command } from "../../components/Command";
import { Capped } from "./Capped";
import styles from "./Change.module.css";
import { type Check, count } from "./check";

export function Commands({ suites }: { suites: Check["tests"]["suites"] }) {
  const runnable = suites.filter((suite) => suite.command);
  if (runnable.length === 0) return null;
  return (
    <section aria-label="Test commands">
      <Capped items={runnable} first={4} noun="suite">
        {(shown) => (
          <ul className={styles.commands}>
            {shown.map(({ name, command, basis, selected, total, reason }) => (
              <li key={name}>
                <Command text={command ?? ""} />
                <span className="muted">
                  {basis === "all"
                    ? `All of ${name}${reason ? `, because ${reason}` : ""}`
                    : `${selected} of ${count(total, basis === "coverage" ? "test" : "test file")}, chosen by ${basis}`}
                </span>
              </li>
            ))}
          </ul>
        )}
      </Capped>
    </section>
  );
}
