import { Capped } from "../../components/Capped";
import { Command } from "../../components/Command";
import { count } from "../../components/figures";
import styles from "./Change.module.css";
import { type Check } from "./check";

export function Commands({ suites }: { suites: Check["tests"]["suites"] }) {
  const runnable = suites.filter((suite) => suite.command);
  if (runnable.length === 0) return null;
  return (
    <section aria-label="Test commands">
      <Capped items={runnable} first={4} className={styles.commands}>
        {({ name, command, basis, selected, total, reason }) => (
          <li key={name}>
            <Command text={command ?? ""} />
            <span className="muted">
              {basis === "all"
                ? `All of ${name}${reason ? `, because ${reason}` : ""}`
                : `${selected} of ${count(total, basis === "coverage" ? "test" : "test file")}, chosen by ${basis}`}
            </span>
          </li>
        )}
      </Capped>
    </section>
  );
}
