// What the chat's page and the extension say to each other.

import type { Remedy, Reply } from "../artifacts/reply";

export interface Target {
  /** Empty if the message names something that cannot be found; `why` then says what. */
  paths: string[];
  why: string;
}

export interface Turn {
  id: number;
  prompt: string;
  /** Absent until the target is known. */
  paths?: string[];
  /** Absent while it runs. */
  reply?: Reply;
}

export type ToPage =
  { kind: "turns"; turns: Turn[] } | { kind: "target"; target: Target } | { kind: "focus" };

export type FromPage =
  | { kind: "ready" | "draft" | "send"; text: string }
  | { kind: "cancel" | "changeTarget" | "clear" }
  | { kind: "retry"; id: number }
  | { kind: "open"; path: string }
  | { kind: "remedy"; remedy: Remedy };
