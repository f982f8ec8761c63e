import { shownState } from "../../api/artifactState";
import { SearchBox } from "../../components/SearchBox";
import { useQueryParam } from "../../shell/address";
import styles from "./Artifacts.module.css";
import { Branches } from "./Branches";
import { STATES } from "./State";
import { type Artifact, grow } from "./tree";

/** A tree of up to this many starts unfolded. */
const FEW = 40;

export function Index({ artifacts, chosen }: { artifacts: Artifact[]; chosen: Artifact | undefined }) {
  const [text] = useQueryParam("q");
  const [state, setState] = useQueryParam("state");
  const shown = artifacts.filter(
    (it) => (!state || shownState(it) === state) && `${it.sourcePath} ${it.type}`.toLowerCase().includes(text.toLowerCase()),
  );
  return (
    <nav aria-label="Artifacts by source" className="stack">
      <div className={styles.filters}>
        <SearchBox aria-label="Filter by path or type" placeholder="Filter" />
        <select aria-label="State" value={state} onChange={(event) => setState(event.target.value)}>
          <option value="">All ({artifacts.length})</option>
          {Object.entries(STATES).map(([value, { label }]) => (
            <option key={value} value={value}>
              {label} ({artifacts.filter((it) => shownState(it) === value).length})
            </option>
          ))}
        </select>
      </div>
      {shown.length < artifacts.length && <p className="muted">The filters hide {artifacts.length - shown.length}.</p>}
      <div className={styles.tree}>
        <Branches branch={grow(shown)} chosen={chosen} unfolded={shown.length <= FEW} />
      </div>
    </nav>
  );
}
