import { useOperation } from "../../api/operations";
import { Loaded } from "../Loaded";
import { Code } from "./Code";
import { sourceLines } from "./sourceLines";

/** A file of the project as it is now, with each line's coverage. */
export function Source({ path, line }: { path: string; line?: number }) {
  const source = useOperation("get_source", { path });
  return <Loaded query={source}>{(file) => <Code path={file.path} lines={sourceLines(file)} focus={line} />}</Loaded>;
}
