import * as vscode from "vscode";
import { generate } from "../artifacts/generation";
import { problemOf } from "../artifacts/problem";
import { type Reply, reply } from "../artifacts/reply";
import type { Host } from "../host";
import type { Turn } from "./messages";
import { targetOf } from "./target";

const MOST_TURNS = 50;

/** One message and its reply, whichever chat it came from. Never throws. */
export async function answer(
  host: Host,
  prompt: string,
  chosen: string[],
  signal: AbortSignal,
  onTarget: (paths: string[]) => void,
): Promise<Reply> {
  if (!prompt.trim()) {
    const help = 'Say what to write, such as "a summary and a test plan".';
    return reply({ problems: [{ message: "The message is empty", help }] });
  }
  try {
    const { paths, why } = await targetOf(host, prompt, chosen);
    if (paths.length === 0) {
      const help = "Name a path from the workspace's root, or choose the target.";
      return reply({ problems: [{ message: `Nothing was sent: ${why}`, help }] });
    }
    onTarget(paths);
    return await generate(host, prompt, paths, signal);
  } catch (error) {
    return reply({ problems: [problemOf(error)] });
  }
}

/** The chat view's history. It lives here because the editor discards a hidden view's page. */
export class Conversation implements vscode.Disposable {
  turns: Turn[] = [];
  /** The target that the user chose for the next message. */
  chosen: string[] = [];
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private running?: AbortController;
  private lastId = 0;

  constructor(private readonly host: Host) {}

  choose(paths: string[]): void {
    this.chosen = paths;
    this.changed.fire();
  }

  async send(prompt: string): Promise<void> {
    if (this.running) return;
    await this.run(prompt, this.chosen.splice(0));
  }

  /** With the target that it had, whichever file is active by now. */
  async retry(id: number): Promise<void> {
    const turn = this.turns.find((it) => it.id === id);
    if (!turn || this.running) return;
    await this.run(turn.prompt, turn.paths ?? this.chosen.splice(0));
  }

  cancel(): void {
    this.running?.abort();
  }

  clear(): void {
    this.turns = this.turns.filter((it) => !it.reply);
    this.changed.fire();
  }

  dispose(): void {
    this.cancel();
    this.changed.dispose();
  }

  private async run(prompt: string, chosen: string[]): Promise<void> {
    const turn: Turn = { id: ++this.lastId, prompt };
    this.turns = [...this.turns, turn].slice(-MOST_TURNS);
    this.running = new AbortController();
    this.changed.fire();
    turn.reply = await answer(this.host, prompt, chosen, this.running.signal, (paths) => {
      turn.paths = paths;
      this.changed.fire();
    });
    this.running = undefined;
    this.changed.fire();
  }
}
