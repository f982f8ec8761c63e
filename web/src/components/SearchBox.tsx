import type { ComponentProps } from "react";

import { useQueryParam } from "../shell/address";

/** Keeps its text in the address as `q`. Typing adds nothing to the browser's history. */
export function SearchBox(props: ComponentProps<"input">) {
  const [text, setText] = useQueryParam("q");
  return <input type="search" {...props} value={text} onChange={(event) => setText(event.target.value, { replace: true })} />;
}
