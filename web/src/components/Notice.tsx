import type { ReactNode } from "react";

import styles from "./Notice.module.css";
import { type Tone, TONES } from "./tones";

export function Notice({ tone, role, children }: { tone: Tone; role?: "alert" | "status"; children: ReactNode }) {
  const { Icon, colours } = TONES[tone];
  return (
    <div role={role} className={`${styles.notice} ${colours}`}>
      <Icon size={16} aria-hidden />
      <div>{children}</div>
    </div>
  );
}
