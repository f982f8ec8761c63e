import { Page } from "../../components/Page";
import { Tabs } from "../../components/Tabs";
import { useQueryParam, useSetQuery } from "../../shell/address";
import { Cycles } from "./Cycles";
import { FileSearch } from "./FileSearch";
import { Folders } from "./Folders";
import { Neighbourhood } from "./Neighbourhood";
import { Path } from "./Path";

const PARTS = [
  { value: "folders", label: "Folders", Part: Folders },
  { value: "file", label: "File", Part: Neighbourhood },
  { value: "path", label: "Path", Part: Path },
  { value: "cycles", label: "Cycles", Part: Cycles },
] as const;

export default function GraphView() {
  const [show, setShow] = useQueryParam("show");
  const [file] = useQueryParam("file");
  const setQuery = useSetQuery();
  const { value, Part } = PARTS.find((part) => part.value === show) ?? PARTS[file ? 1 : 0];
  const search = <FileSearch label="Find a file" onPick={(path) => setQuery({ show: "", file: path })} />;
  return (
    <Page title="Graph" actions={search}>
      <Tabs label="Part of the graph" value={value} onChange={setShow} options={PARTS} />
      <Part />
    </Page>
  );
}
