import { useState } from "react";

import { useOperation, type Input } from "../../api/operations";
import { CopyButton } from "../../components/CopyButton";
import { Loaded } from "../../components/Loaded";
import { Tabs } from "../../components/Tabs";
import styles from "./Failure.module.css";

type Request = Input<"generate_debug_prompt">;
type Style = NonNullable<Request["prompt_style"]>;

const STYLES: { value: Style; label: string }[] = [
  { value: "detailed", label: "Detailed" },
  { value: "concise", label: "Concise" },
  { value: "step_by_step", label: "Step by step" },
  { value: "root_cause", label: "Root cause" },
];

export function Prompt({ about }: { about: Pick<Request, "failure_id" | "group_id"> }) {
  const [style, setStyle] = useState<Style>("detailed");
  const query = useOperation("generate_debug_prompt", { ...about, prompt_style: style });
  return (
    <div className="stack">
      <div className="row">
        <Tabs label="Style of the prompt" value={style} onChange={setStyle} options={STYLES} />
        {query.data && !query.isPlaceholderData && <CopyButton text={query.data.prompt} label="Copy the prompt" />}
      </div>
      <Loaded query={query}>
        {({ prompt }) => (
          <pre className={styles.text} tabIndex={0}>
            {prompt}
          </pre>
        )}
      </Loaded>
    </div>
  );
}
