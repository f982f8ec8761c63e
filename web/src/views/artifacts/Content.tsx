import { memo } from "react";

import { Code } from "../../components/code/Code";
import { Markdown } from "../../components/Markdown";

/** Longer Markdown would hold up the page, while a listing draws only the lines in view. */
const MOST_RENDERED = 100_000;

export const Content = memo(function Content({ path, text }: { path: string; text: string }) {
  const isJson = /\.json$/i.test(path);
  if (!isJson && text.length <= MOST_RENDERED) return <Markdown text={text} />;
  const lines = text
    .trimEnd()
    .split(/\r?\n/)
    .map((line, index) => ({ number: index + 1, text: line }));
  return (
    <>
      {!isJson && (
        <p className="muted">
          It has over {MOST_RENDERED.toLocaleString("en")} characters, and is shown as it is written.
        </p>
      )}
      <Code path={path} lines={lines} />
    </>
  );
});
