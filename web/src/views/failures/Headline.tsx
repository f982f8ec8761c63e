import { useAction, type Output } from "../../api/operations";
import { Badge } from "../../components/Badge";
import { Card } from "../../components/Card";
import { Command } from "../../components/Command";
import { Confirm } from "../../components/Confirm";
import { Problem } from "../../components/Problem";
import styles from "./Failure.module.css";
import { isOpen } from "./members";
import { Standing } from "./Standing";

export function Headline({ failure }: { failure: Output<"get_failure_info"> }) {
  const resolve = useAction("resolve_failure");
  const { reproduce, unknown_test: unknown } = failure;
  return (
    <Card>
      <div className="stack">
        <div className="row">
          <h2 className={styles.test}>{failure.test_name}</h2>
          <Standing failure={failure} />
          {failure.verified && <Badge tone="good">Verified by a passing run</Badge>}
          {!failure.verified && !isOpen(failure) && <Badge tone="warn">No passing run</Badge>}
          {isOpen(failure) && (
            <Confirm
              label="Resolve"
              title="Resolve without a passing run?"
              disabled={resolve.isPending}
              onConfirm={() => resolve.mutate({ failure_id: failure.id })}
            >
              The test will not count as passed, and the failure reopens if it fails again.
            </Confirm>
          )}
        </div>
        <Problem error={resolve.error} />
        {unknown && (
          <div role="status">
            <Badge tone="warn">Fits no known test</Badge> It does not count in the verdict. If the name is wrong, register it again and resolve this one.
            {unknown.nearest.length > 0 && <h3 className={styles.caption}>The nearest tests</h3>}
            {unknown.nearest.map((test) => (
              <pre key={test} className={styles.text} tabIndex={0}>
                {test}
              </pre>
            ))}
          </div>
        )}
        <pre className={styles.text} data-failing={!failure.verified} tabIndex={0}>
          {[failure.error_type, failure.error_message].filter(Boolean).join(": ") || "No message"}
        </pre>
        {reproduce && (
          <div>
            <h3 className={styles.caption}>
              Reproduce it, in {reproduce.cwd === "." ? "the project's root" : reproduce.cwd}
            </h3>
            <Command text={reproduce.command} />
          </div>
        )}
      </div>
    </Card>
  );
}
