import { useState } from "react";

import { Card } from "../../components/Card";
import { Prompt } from "./Prompt";

/** Closed at first, since a prompt gathers all the evidence again at each change. */
export function PromptCard({ id }: { id: string }) {
  const [open, setOpen] = useState(false);
  const toggle = (
    <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
      {open ? "Hide prompt" : "Show prompt"}
    </button>
  );
  return (
    <Card title="Ask a model" actions={toggle}>
      {open ? (
        <Prompt about={{ failure_id: id }} />
      ) : (
        <p className="muted">A prompt with this evidence, to paste into a chat or a coding agent.</p>
      )}
    </Card>
  );
}
