import type { Output } from "../../api/operations";
import { Capped } from "../../components/Capped";
import { Card } from "../../components/Card";
import { CopyButton } from "../../components/CopyButton";
import styles from "./Failure.module.css";
import { Frame } from "./Frame";

export function Traceback({ failure }: { failure: Output<"get_failure_info"> }) {
  const { frames, traceback, source } = failure;
  const deepestOwn = frames.findIndex((frame) => frame.path);
  const withLocals = frames.findIndex((frame) => frame.locals);
  return (
    <Card title="Traceback" actions={traceback && <CopyButton text={traceback} label="Copy the traceback" />}>
      <div className="stack">
        {frames.length > 1 && <p className="muted">The deepest frame is first.</p>}
        {frames.length === 0 ? (
          <p className="muted">The report names no frames.</p>
        ) : (
          <Capped items={frames} first={Math.max(12, deepestOwn + 1)} className={styles.frames}>
            {(frame, index) => (
              <Frame
                key={`${index} ${frame.file}`}
                frame={frame}
                excerpt={index === deepestOwn ? source : null}
                startsOpen={index === deepestOwn || index === withLocals}
              />
            )}
          </Capped>
        )}
        {traceback && (
          <details open={frames.length === 0}>
            <summary>As the runner printed it</summary>
            <pre className={styles.text} tabIndex={0}>
              {traceback}
            </pre>
          </details>
        )}
      </div>
    </Card>
  );
}
