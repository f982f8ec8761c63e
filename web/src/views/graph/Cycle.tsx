import { useState } from "react";

import type { Schema } from "../../api/operations";
import { Card } from "../../components/Card";
import { count } from "../../components/figures";
import { Chain } from "./Chain";
import { NeighboursLink } from "./NeighboursLink";
import { Pager } from "./Pager";
import styles from "./Table.module.css";

const PAGE = 50;

export function Cycle({ group: { files, size, example, shortest } }: { group: Schema<"CycleGroup"> }) {
  const [offset, setOffset] = useState(0);
  const drawn = example.length - 1;
  return (
    <>
      <p className="muted">
        {shortest ? "A shortest cycle of the group" : "A cycle of the group, perhaps not the shortest"}, through {drawn} of
        its {count(size, "file")}.
      </p>
      <Chain files={example} />
      {size > drawn && (
        <Card title="Files of the group">
          <ul className={styles.list}>
            {files.slice(offset, offset + PAGE).map((path) => (
              <li key={path}>
                <NeighboursLink path={path} />
              </li>
            ))}
          </ul>
          <Pager offset={offset} size={PAGE} total={size} onChange={setOffset} />
        </Card>
      )}
    </>
  );
}
