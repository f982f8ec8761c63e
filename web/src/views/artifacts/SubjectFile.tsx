import { useOperation } from "../../api/operations";
import { Source } from "../../components/code/Source";

/** An artifact does not say whether its source is a file, and the graph knows only folders of code. */
export function SubjectFile({ path }: { path: string }) {
  const { data, error } = useOperation("get_source", { path });
  if (data || error?.code !== "FILE_NOT_FOUND") return <Source path={path} />;
  return <p className="muted">This is a folder with no source files, or a file that git ignores.</p>;
}
