import { Link } from "wouter";

import { Capped } from "../../components/Capped";
import { FileLink } from "../../components/FileLink";
import { Time } from "../../components/Time";
import { useRemembered } from "../../shell/remembered";
import styles from "./Groups.module.css";
import { firstLine, type ListedGroup } from "./members";
import { Prompt } from "./Prompt";
import { Standing } from "./Standing";

export function Group({ group, members, title }: ListedGroup) {
  const [prompting, setPrompting] = useRemembered(`prompt ${group.group_id}`, false);
  return (
    <li className={styles.group}>
      <div className={styles.head}>
        <div>
          <h2>{title}</h2>
          <div className={styles.facts}>
            <span>
              {members.length} {members.length === 1 ? "test" : "tests"}
              {members.length < group.count && ` of ${group.count}`}
            </span>
            {group.causes > 1 && <span>{group.causes} causes</span>}
            {group.file_path && <FileLink path={group.file_path} line={group.line_number} />}
          </div>
        </div>
        <button type="button" aria-expanded={prompting} onClick={() => setPrompting(!prompting)}>
          Prompt
        </button>
      </div>
      {prompting && (
        <div className={styles.prompt}>
          <Prompt about={{ group_id: group.group_id }} />
        </div>
      )}
      <Capped items={members} first={5} name={`members ${group.group_id}`} className={styles.members}>
        {(failure) => (
          <li key={failure.id}>
            <div className={styles.test}>
              <Link href={`/failures/${failure.id}`} className="mono">
                {failure.test_name}
              </Link>
              {firstLine(failure) !== title && <div className={styles.message}>{firstLine(failure)}</div>}
            </div>
            <Standing failure={failure} />
            <span className={styles.seen}>
              {failure.count > 1 && `${failure.count} times, last `}
              <Time value={failure.last_seen} />
            </span>
          </li>
        )}
      </Capped>
    </li>
  );
}
