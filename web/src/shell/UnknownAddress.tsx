import { Link } from "wouter";

import { Page } from "../components/Page";

export function UnknownAddress() {
  return (
    <Page title="There is no such page">
      <p>
        No view has the address <code>{location.pathname}</code>. <Link href="/">Go to the change</Link>.
      </p>
    </Page>
  );
}
