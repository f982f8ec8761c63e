import { Link } from "wouter";

import type { Output } from "../../api/operations";
import { Capped } from "../../components/Capped";
import { Empty } from "../../components/Empty";
import { useQueryParam } from "../../shell/address";
import { Group } from "./Group";
import styles from "./Groups.module.css";
import { isOpen, type ListedGroup } from "./members";

interface Props {
  all: Output<"list_failures">;
  groups: ListedGroup[];
}

export function GroupList({ all, groups }: Props) {
  const [by] = useQueryParam("by");
  if (all.total === 0) {
    return (
      <Empty title="No failures are recorded" command="knockon run -- pytest">
        Run your tests through knockon, or import a report with <code>knockon failures import</code>.
      </Empty>
    );
  }
  const shown = groups.flatMap((group) => group.members);
  const open = all.failures.filter(isOpen).length;
  const hiddenOpen = open - shown.filter(isOpen).length;
  const unread = all.total - all.failures.length;
  return (
    <>
      <p className={styles.summary} role="status">
        {shown.length} of {all.total} recorded, in {groups.length} {groups.length === 1 ? "group" : "groups"}.{" "}
        {hiddenOpen > 0 && <strong>The filters hide {hiddenOpen} open. </strong>}
        {unread > 0 && (
          <strong>
            Only the first {all.failures.length} are searched, open ones first; <code>knockon failures list</code> has
            the other {unread}.{" "}
          </strong>
        )}
        {shown.length < all.failures.length && <Link href={`/failures?status=all${by && `&${new URLSearchParams({ by })}`}`}>Show all</Link>}
      </p>
      {groups.length > 0 ? (
        <Capped items={groups} first={30} name="groups" className={styles.groups}>
          {(it) => <Group key={it.group.group_id} {...it} />}
        </Capped>
      ) : open > 0 ? (
        <Empty title="No failure fits these filters" />
      ) : (
        <Empty title="No open failures" command="knockon run -- pytest">
          Every recorded failure is resolved. A run records any new ones.
        </Empty>
      )}
    </>
  );
}
