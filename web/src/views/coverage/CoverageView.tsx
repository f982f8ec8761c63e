import { lazy, Suspense } from "react";

import { Page } from "../../components/Page";
import { Tabs } from "../../components/Tabs";
import { useQueryParam } from "../../shell/address";
import { useArrival } from "../../shell/arrival";
import { Crumbs } from "./Crumbs";
import { FileLines } from "./FileLines";
import { Folder } from "./Folder";
import { Snapshots } from "./Snapshots";
import { Untested } from "./Untested";

// The chart library is larger than the rest of the view.
const Trend = lazy(() => import("./Trend"));

const TABS = [
  { value: "", label: "Files" },
  { value: "untested", label: "Most untested" },
  { value: "trend", label: "Trend" },
  { value: "snapshots", label: "Snapshots" },
];

export default function CoverageView() {
  const [asked, setTab] = useQueryParam("tab");
  const [folder] = useQueryParam("folder");
  const [file] = useQueryParam("file");
  const tab = TABS.some((it) => it.value === asked) ? asked : "";
  useArrival(file || folder);
  return (
    <Page title="Coverage" actions={<Tabs label="Coverage views" value={tab} onChange={setTab} options={TABS} />}>
      {(tab === "" || tab === "trend") && <Crumbs path={file || folder} tab={tab} />}
      {tab === "" && (file ? <FileLines key={file} path={file} /> : <Folder path={folder} />)}
      {tab === "trend" && (
        <Suspense fallback={<p aria-busy="true">Loading…</p>}>
          <Trend path={file || folder} />
        </Suspense>
      )}
      {tab === "untested" && <Untested />}
      {tab === "snapshots" && <Snapshots />}
    </Page>
  );
}
