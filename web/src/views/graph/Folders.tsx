import { FolderMinus } from "lucide-react";

import { useOperation } from "../../api/operations";
import { Empty } from "../../components/Empty";
import { Loaded } from "../../components/Loaded";
import { useQueryParam } from "../../shell/address";
import { Picture } from "./Picture";

export function Folders() {
  const [listed, setListed] = useQueryParam("open");
  const open = listed.split("\n").filter(Boolean);
  const setOpen = (paths: string[]) => setListed(paths.join("\n"));
  const query = useOperation("draw_folders", { open });
  const unfolded = query.data?.open ?? [];
  const isIn = (path: string, folder: string) => `${path}/`.startsWith(`${folder}/`);
  return (
    <>
      <div className="row">
        {open.length === 0 && <p className="muted">Choose a folder to unfold it, or a file to see its neighbours.</p>}
        {open.length > 0 && <button onClick={() => setOpen([])}>Fold all</button>}
        {unfolded.map((folder) => (
          <button key={folder} aria-label={`Fold ${folder}/`} onClick={() => setOpen(unfolded.filter((path) => !isIn(path, folder)))}>
            <FolderMinus size={14} aria-hidden />
            <span className="mono">{folder}/</span>
          </button>
        ))}
      </div>
      <Loaded query={query}>
        {(picture) =>
          picture.nodes.length === 0 ? (
            <Empty title="No source files" command="knockon --root path/to/project serve --open">
              The graph is made of Python, JavaScript, TypeScript, Vue, Svelte, Go and Rust files, and this folder has none.
            </Empty>
          ) : (
            <Picture
              picture={picture}
              marked={open}
              counts
              onUnfold={(folder) => setOpen([...open.filter((path) => !isIn(folder, path)), folder])}
            />
          )
        }
      </Loaded>
    </>
  );
}
