import { Empty } from "../../components/Empty";
import { Affected } from "./Affected";
import { Answers } from "./Answers";
import { Audit } from "./Audit";
import styles from "./Change.module.css";
import type { Check } from "./check";
import { Commands } from "./Commands";
import { Diff } from "./Diff";
import { Doubts } from "./Doubts";
import { Failing } from "./Failing";
import { OutdatedArtifacts } from "./OutdatedArtifacts";
import { SelectedTests } from "./SelectedTests";
import { Verdict } from "./Verdict";
import { Ways } from "./Ways";

export function Change({ check }: { check: Check }) {
  const hasChanges = check.changed.length > 0;
  const hasTests = check.tests.selected.length > 0;
  const outdated = check.outdated_artifacts ?? [];
  const isIdle = !hasChanges && !hasTests && check.failures.length === 0;
  return (
    <div className={styles.change}>
      {isIdle ? (
        <Empty title={`No files changed since ${check.base?.ref}`} command="knockon run">
          Save a file, or name an earlier base. A run of the tests records their results and
          coverage, which make the answers about the next change sharper.
        </Empty>
      ) : (
        <>
          <Verdict check={check} />
          <Answers check={check} />
          <Commands suites={check.tests.suites} />
        </>
      )}
      <Doubts check={check} />
      {check.failures.length > 0 && <Failing check={check} />}
      {hasChanges && <Diff check={check} />}
      {hasChanges && hasTests && <Ways check={check} />}
      <div className={styles.pair}>
        {hasTests && <SelectedTests tests={check.tests.selected} />}
        {check.affected.length > 0 && <Affected files={check.affected} total={check.affected_total} />}
      </div>
      {outdated.length > 0 && <OutdatedArtifacts artifacts={outdated} />}
      {check.audit.runs > 0 && <Audit audit={check.audit} />}
    </div>
  );
}
