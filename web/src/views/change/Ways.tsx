import { useMemo } from "react";
import { Card } from "../../components/Card";
import { Tabs } from "../../components/Tabs";
import { useQueryParam } from "../../shell/address";
import { count } from "../../components/figures";
import { type Chain, chains } from "./chains";
import { type Check, TEST_STATES } from "./check";
import styles from "./Ways.module.css";
import { WaysPicture } from "./WaysPicture";

const MOST_TEST_FILES = 10;
const FORMS = [
  { value: "", label: "Picture" },
  { value: "list", label: "List" },
];

export function Ways({ check }: { check: Check }) {
  const [form, setForm] = useQueryParam("ways");
  const { shown, total } = useMemo(() => chains(check, MOST_TEST_FILES), [check]);
  const isList = form === "list";
  const tabs = (
    <Tabs
      label="Form of the ways"
      value={isList ? "list" : ""}
      onChange={(value) => setForm(value, { replace: true })}
      options={FORMS}
    />
  );
  return (
    <Card title="From the change to its tests" actions={tabs}>
      {isList ? (
        <ul className={styles.list}>
          {shown.map((chain) => (
            <li key={chain.test}>
              <span className="mono">{words(chain)}</span> ({TEST_STATES[chain.state].word})
            </li>
          ))}
        </ul>
      ) : (
        <WaysPicture chains={shown} />
      )}
      <p className={styles.caption}>
        {!isList && "A solid line is a shortest chain of imports; a dashed one is another cause. "}
        {total > shown.length &&
          `Shows ${shown.length} of ${count(total, "test file")}: failed and not run first, then the nearest.`}
      </p>
    </Card>
  );
}

function words({ origin, between, test, reason }: Chain): string {
  return between ? [origin, ...between, test].join(" → ") : `${test}: ${reason}`;
}
