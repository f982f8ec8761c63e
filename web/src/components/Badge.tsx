import type { ReactNode } from "react";

import styles from "./Badge.module.css";
import { type Tone, TONES } from "./tones";

export type { Tone };

export function Badge({ tone, children }: { tone: Tone; children: ReactNode }) {
  const { Icon, colours } = TONES[tone];
  return (
    <span className={`${styles.badge} ${colours}`}>
      <Icon size={13} aria-hidden />
      {children}
    </span>
  );
}
