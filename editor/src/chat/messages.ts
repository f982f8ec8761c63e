// What the chat's page and the extension say to each other.

import type { Remedy, Reply } from "../artifacts/reply";

export interface Target {
  /** Empty if the target is in doubt; `why` then says what the doubt is. */
  paths: string[];
  why: string;
  /** The targets to offer in case of doubt. */
  choices?: string[][];
}

export interface Turn {
  id: number;
  prompt: string;
  /** Absent until the target is known. */
  paths?: string[];
  /** Why nothing was sent, and the targets to choose from. It comes with an empty reply. */
  question?: Target;
  /** An earlier message is still being answered. */
  isWaiting?: boolean;
  /** Absent while it runs. */
  reply?: Reply;
}

export type ToPage =
  { kind: "turns"; turns: Turn[] } | { kind: "target"; target: Target } | { kind: "focus" };

export type FromPage =
  | { kind: "ready" | "draft" | "send"; text: string }
  | { kind: "cancel" | "changeTarget" | "clear" }
  | { kind: "retry"; id: number }
  /** `choice` counts the question's choices from 0. Without it, the user wants another target. */
  | { kind: "answer"; id: number; choice?: number }
  | { kind: "open"; path: string }
  | { kind: "remedy"; remedy: Remedy };
