import { useEffect, useRef } from "react";

import { useConnection } from "../api/connection";
import { Notice } from "../components/Notice";
import { Page } from "../components/Page";

export function ViewFault({ fault }: { fault: string }) {
  const connection = useConnection();
  const wasLost = useRef(false);
  // A browser does not fetch a script again once that has failed. The address and the drafts outlive a reload.
  useEffect(() => {
    if (connection !== "live") wasLost.current = true;
    else if (wasLost.current) location.reload();
  }, [connection]);
  if (connection === "lost") {
    return <Page title="This view loads once the server is back" />;
  }
  return (
    <Page title="This view could not be shown">
      <Notice tone="bad" role="alert">
        <p className="mono">{fault}</p>
        <p>If the server was upgraded since this page was loaded, load it again.</p>
      </Notice>
      <p>
        <button type="button" onClick={() => location.reload()}>
          Reload
        </button>
      </p>
    </Page>
  );
}
