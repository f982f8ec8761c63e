import { useOperation } from "../../api/operations";
import { Loaded } from "../../components/Loaded";
import { Picture } from "./Picture";

export function Chain({ files, marked = [] }: { files: string[]; marked?: string[] }) {
  const query = useOperation("draw_chain", { files });
  return <Loaded query={query}>{(picture) => <Picture picture={picture} marked={marked} />}</Loaded>;
}
