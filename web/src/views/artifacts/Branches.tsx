import { ChevronDown, ChevronRight } from "lucide-react";
import { useState } from "react";

import { Capped } from "../../components/Capped";
import { useSetQuery } from "../../shell/address";
import styles from "./Artifacts.module.css";
import { State } from "./State";
import { type Artifact, type Branch, isAbout } from "./tree";

interface Props {
  branch: Branch;
  chosen: Artifact | undefined;
  unfolded: boolean;
}

/** What is in `branch`. Only unfolded branches are in the page. */
export function Branches({ branch, chosen, unfolded }: Props) {
  const setQuery = useSetQuery();
  const [toggled, setToggled] = useState(new Map<string, boolean>());
  return (
    <Capped items={[...branch.own, ...branch.below]} first={50} className={styles.plain}>
      {(item) => {
        if ("artifactId" in item) {
          return (
            <li key={item.artifactPath}>
              <button
                type="button"
                className={styles.entry}
                aria-current={item.artifactId === chosen?.artifactId}
                onClick={() => setQuery({ id: item.artifactId, source: item.sourcePath })}
              >
                <span>{item.artifactPath.split("/").at(-1)}</span>
                <State artifact={item} />
              </button>
            </li>
          );
        }
        const open = toggled.get(item.path) ?? (unfolded || (!!chosen && isAbout(chosen, item.path)));
        const Chevron = open ? ChevronDown : ChevronRight;
        return (
          <li key={item.path}>
            <button
              type="button"
              className={styles.entry}
              aria-expanded={open}
              onClick={() => setToggled(new Map(toggled).set(item.path, !open))}
            >
              <Chevron size={14} aria-hidden />
              <span className="mono">{item.name}</span>
              {!open && (
                <small className="muted">
                  {item.outdated > 0 ? `${item.outdated} of ${item.count} outdated` : item.count}
                </small>
              )}
            </button>
            {open && <Branches branch={item} chosen={chosen} unfolded={unfolded} />}
          </li>
        );
      }}
    </Capped>
  );
}
