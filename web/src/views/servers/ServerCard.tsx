import type { Schema } from "../../api/operations";
import { Badge } from "../../components/Badge";
import { Card } from "../../components/Card";
import { Sentence } from "../../components/Sentence";
import styles from "./ServerCard.module.css";

const SCOPES: Record<Schema<"DeclarationScope">, string> = {
  user: "your file",
  machine: "the machine's file",
  project: "the project's file",
  named: "a named file",
};

export function ServerCard({ server }: { server: Schema<"Server"> }) {
  const { name, transport, command, args, url, pid, confidence, evidence, declared } = server;
  const facts = (
    <>
      {pid !== null && <Badge tone="good">Running, pid {pid}</Badge>}
      {declared.length > 0 && declared.every((entry) => entry.disabled) && <Badge tone="neutral">Disabled</Badge>}
      <span className="muted">
        {transport} · confidence {confidence.toFixed(2)}
      </span>
    </>
  );
  return (
    <Card title={name} actions={facts}>
      {command && <pre>{[command, ...args].map(asWord).join(" ")}</pre>}
      {url && <pre>{url}</pre>}
      <div className={styles.tables}>
        <table>
          <thead>
            <tr>
              <th>Evidence</th>
              <th className={styles.weight}>Weight</th>
            </tr>
          </thead>
          <tbody>
            {evidence.map((item, index) => (
              <tr key={index}>
                <td>
                  <Sentence text={item.description} />
                </td>
                <td className={styles.weight}>{item.confidence.toFixed(2)}</td>
              </tr>
            ))}
          </tbody>
        </table>
        {declared.length > 0 && (
          <table>
            <thead>
              <tr>
                <th>Declared by</th>
              </tr>
            </thead>
            <tbody>
              {declared.map((entry, index) => (
                <tr key={index}>
                  <td>
                    {entry.client}, as <code>{entry.name}</code>, in {SCOPES[entry.scope]} <code>{entry.path}</code>{" "}
                    {entry.disabled && <span className="muted">(disabled)</span>}
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        )}
      </div>
    </Card>
  );
}

/** Shows where an argument ends. */
function asWord(argument: string): string {
  return /^[^\s"]+$/.test(argument) ? argument : JSON.stringify(argument);
}
