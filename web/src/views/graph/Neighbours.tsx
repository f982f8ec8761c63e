import { useState } from "react";

import { useOperation } from "../../api/operations";
import { Card } from "../../components/Card";
import { Loaded } from "../../components/Loaded";
import { NeighboursLink } from "./NeighboursLink";
import { Pager } from "./Pager";
import styles from "./Table.module.css";

const PAGE = 50;

interface Props {
  file: string;
  direction: "dependencies" | "dependents";
  depth: number;
}

/** The whole of what a picture had no room for, a page at a time. */
export function Neighbours({ file, direction, depth }: Props) {
  const [shown, setShown] = useState(false);
  const [offset, setOffset] = useState(0);
  const query = useOperation("get_dependencies", { file, direction, depth, limit: PAGE, offset }, { enabled: shown });
  return (
    <Card>
      <details onToggle={(event) => setShown(event.currentTarget.open)}>
        <summary>{direction === "dependencies" ? "Every file that it imports" : "Every file that imports it"}</summary>
        {shown && (
          <Loaded query={query}>
            {({ files, total }) => (
              <div className="stack">
                <table className={styles.table}>
                  <thead>
                    <tr>
                      <th>File</th>
                      <th>Distance</th>
                      <th>Through</th>
                    </tr>
                  </thead>
                  <tbody>
                    {files.map(({ path, distance, via }) => (
                      <tr key={path}>
                        <th scope="row">
                          <NeighboursLink path={path} />
                        </th>
                        <td>{distance}</td>
                        <td className="mono muted">{distance > 1 && via}</td>
                      </tr>
                    ))}
                  </tbody>
                </table>
                <Pager offset={offset} size={PAGE} total={total} onChange={setOffset} />
              </div>
            )}
          </Loaded>
        )}
      </details>
    </Card>
  );
}
