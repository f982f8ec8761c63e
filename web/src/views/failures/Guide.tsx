import { useOperation } from "../../api/operations";
import { Card } from "../../components/Card";
import { Loaded } from "../../components/Loaded";
import { Markdown } from "../../components/Markdown";
import { Tabs } from "../../components/Tabs";
import { useQueryParam } from "../../shell/address";

export default function Guide() {
  const [asked, ask] = useQueryParam("topic");
  const index = useOperation("pytest_docs_guide", {});
  const page = useOperation("pytest_docs_guide", { topic: asked || "debugging" });
  return (
    <div className="stack">
      <Loaded query={index}>
        {({ topics }) => (
          <Tabs
            label="Topic"
            value={page.data?.topic ?? ""}
            onChange={ask}
            options={topics.map((topic) => ({ value: topic, label: topic }))}
          />
        )}
      </Loaded>
      <Loaded query={page}>
        {({ topic, guide }) => (
          <Card title={`pytest: ${topic}`}>
            <Markdown text={guide} />
          </Card>
        )}
      </Loaded>
    </div>
  );
}
