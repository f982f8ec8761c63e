import { Link } from "wouter";

import { useOperation } from "../../api/operations";
import { Loaded } from "../../components/Loaded";
import { Page } from "../../components/Page";
import { Changes } from "./Changes";
import styles from "./Failure.module.css";
import { Headline } from "./Headline";
import { History } from "./History";
import { listAddress } from "./listAddress";
import { PromptCard } from "./PromptCard";
import { Registered } from "./Registered";
import { Steps } from "./Steps";
import { Suspects } from "./Suspects";
import { Traceback } from "./Traceback";

export function FailurePage({ id }: { id: string }) {
  const query = useOperation("get_failure_info", { failure_id: id });
  return (
    <Page title={`Failure ${id.slice(0, 8)}`} actions={<Link href={listAddress()}>All failures</Link>}>
      <Loaded query={query}>
        {(failure) => (
          <div className="stack">
            <Headline failure={failure} />
            <div className={styles.columns}>
              <div className="stack">
                <Suspects failure={failure} />
                <Traceback failure={failure} />
                {failure.registered && <Registered failures={failure.registered} />}
                {failure.changes && <Changes changes={failure.changes} />}
              </div>
              <div className="stack">
                <Steps failure={failure} />
                <History failure={failure} />
                <PromptCard id={failure.id} />
              </div>
            </div>
          </div>
        )}
      </Loaded>
    </Page>
  );
}
