import { useState } from "react";

import type { Schema } from "../../api/operations";
import { Badge } from "../../components/Badge";
import { Code } from "../../components/code/Code";
import { Source } from "../../components/code/Source";
import { FileLink } from "../../components/FileLink";
import { Locals } from "./Locals";

interface Props {
  frame: Schema<"Frame">;
  excerpt: Schema<"Source"> | null | undefined;
  startsOpen: boolean;
}

export function Frame({ frame, excerpt, startsOpen }: Props) {
  const [open, setOpen] = useState(startsOpen);
  const lines = excerpt?.lines.map((text, index) => {
    const number = excerpt.first_line + index;
    return { number, text, marked: number === excerpt.line };
  });
  return (
    <li>
      <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary className={frame.path ? "mono" : "mono muted"}>
          {frame.path ?? frame.file}:{frame.line}
          {frame.function && <span className="muted"> in {frame.function}</span>}
        </summary>
        {open && (
          <div className="stack">
            {frame.path ? (
              <>
                <div className="row">
                  <FileLink path={frame.path} line={frame.line} />
                  {excerpt?.edited_since && <Badge tone="warn">Edited since, so the line may have moved</Badge>}
                  {!excerpt && <span className="muted">as it is today</span>}
                </div>
                {lines ? <Code path={frame.path} lines={lines} /> : <Source path={frame.path} line={frame.line} />}
              </>
            ) : (
              <p className="muted">This file is outside the project.</p>
            )}
            <Locals locals={frame.locals} />
          </div>
        )}
      </details>
    </li>
  );
}
