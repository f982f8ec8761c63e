import { Card } from "../../components/Card";
import { Field } from "../../components/Field";
import { useQueryParam } from "../../shell/address";
import { useDraftField } from "../../shell/draft";
import styles from "./Artifacts.module.css";
import type { Generation } from "./generation";

export function GenerateForm({ generation }: { generation: Generation }) {
  const [source] = useQueryParam("source");
  const [prompt] = useDraftField("generate.prompt");
  const [paths] = useDraftField("generate.paths");
  const [types] = useDraftField("generate.types");
  const [format] = useDraftField("generate.format");
  const send = (dryRun: boolean) =>
    generation.generate({
      prompt: prompt.value,
      paths: items(paths.value.trim() || source, "\n"),
      artifactTypes: items(types.value, ","),
      options: { format: format.value === "json" ? "json" : "markdown", dryRun },
    });
  return (
    <Card title="Generate documents">
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          send(false);
        }}
      >
        <Field label="Prompt">
          <textarea required rows={2} placeholder="Write a summary and a test plan" {...prompt} />
        </Field>
        <div className={styles.fields}>
          <Field
            label="Paths"
            hint={`A file or folder on each line; ${source ? `empty for ${source}` : "a dot for the project"}.`}
          >
            <textarea required={!source} rows={2} className="mono" placeholder={source} {...paths} />
          </Field>
          <Field label="Types" hint="With commas; empty lets the model choose.">
            <input placeholder="summary, test-plan" {...types} />
          </Field>
          <Field label="Format">
            <select {...format}>
              <option value="">Markdown</option>
              <option value="json">JSON</option>
            </select>
          </Field>
        </div>
        <div className="row">
          <button type="submit" className="primary" disabled={generation.isPending}>
            Generate
          </button>
          <button
            type="button"
            disabled={generation.isPending}
            onClick={(event) => event.currentTarget.form?.reportValidity() && send(true)}
          >
            Preview the request
          </button>
          <span className="muted">Generating sends these files to the model that the server is set up for.</span>
        </div>
      </form>
    </Card>
  );
}

function items(text: string, separator: string) {
  return text
    .split(separator)
    .map((item) => item.trim())
    .filter(Boolean);
}
