import { lazy, Suspense } from "react";
import { useRoute } from "wouter";

import { Page } from "../../components/Page";
import { Spinner } from "../../components/Spinner";
import { Tabs } from "../../components/Tabs";
import { useQueryParam } from "../../shell/address";
import { FailurePage } from "./FailurePage";
import { Groups } from "./Groups";
import { RegisterForm } from "./RegisterForm";

const TABS = [
  { value: "", label: "Groups", Content: Groups },
  { value: "analytics", label: "Analytics", Content: lazy(() => import("./Analytics")) },
  { value: "register", label: "Register", Content: RegisterForm },
  { value: "guide", label: "pytest guide", Content: lazy(() => import("./Guide")) },
] as const;

export default function FailuresView() {
  const [, route] = useRoute("/failures/:id");
  const [tab, setTab] = useQueryParam("tab");
  if (route) return <FailurePage key={route.id} id={route.id} />;
  const { value, Content } = TABS.find((it) => it.value === tab) ?? TABS[0];
  return (
    <Page title="Failures" actions={<Tabs label="Section" value={value} onChange={setTab} options={TABS} />}>
      <Suspense fallback={<Spinner />}>
        <Content />
      </Suspense>
    </Page>
  );
}
