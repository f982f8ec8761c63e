import { useOperation } from "../../api/operations";
import { Empty } from "../../components/Empty";
import { FileLink } from "../../components/FileLink";
import { Loaded } from "../../components/Loaded";
import { useQueryParam, useSetQuery } from "../../shell/address";
import { Neighbours } from "./Neighbours";
import { Picture } from "./Picture";

const DIRECTIONS = ["dependencies", "dependents"] as const;
const DEPTHS = [1, 2, 3];

export function Neighbourhood() {
  const [file] = useQueryParam("file");
  const [directionText, setDirection] = useQueryParam("direction");
  const [depthText, setDepth] = useQueryParam("depth");
  const setQuery = useSetQuery();
  const direction = DIRECTIONS.find((it) => it === directionText);
  const depth = DEPTHS.find((it) => it === Number(depthText)) ?? 1;
  const query = useOperation("draw_neighbourhood", { file, direction, depth }, { enabled: file !== "" });
  if (!file) return <Empty title="No file is chosen">Find one above, or choose one among the folders.</Empty>;
  return (
    <>
      <div className="row">
        <FileLink path={file} />
        <select aria-label="Direction" value={direction ?? ""} onChange={(event) => setDirection(event.target.value)}>
          <option value="">Both directions</option>
          <option value="dependencies">What it imports</option>
          <option value="dependents">What imports it</option>
        </select>
        <select aria-label="Depth" value={depth} onChange={(event) => setDepth(event.target.value)}>
          {DEPTHS.map((it) => (
            <option key={it} value={it}>
              Depth {it}
            </option>
          ))}
        </select>
        <button onClick={() => setQuery({ show: "folders", open: file })}>Show in folders</button>
        <button onClick={() => setQuery({ show: "path", from: file })}>Path from here</button>
      </div>
      <Loaded query={query}>
        {(picture) => (
          <>
            <Picture picture={picture} marked={picture.nodes.slice(0, 1).map((node) => node.path)} />
            {picture.files_left_out > 0 &&
              (direction ? [direction] : DIRECTIONS).map((way) => (
                <Neighbours key={`${way} ${depth} ${file}`} file={file} direction={way} depth={depth} />
              ))}
          </>
        )}
      </Loaded>
    </>
  );
}
