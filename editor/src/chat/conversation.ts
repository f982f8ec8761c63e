import * as vscode from "vscode";
import { generate } from "../artifacts/generation";
import { problemOf } from "../artifacts/problem";
import { type Reply, reply } from "../artifacts/reply";
import type { Host } from "../host";
import type { Target, Turn } from "./messages";
import { targetOf } from "./target";

const MOST_TURNS = 50;

/** One message and its reply, whichever chat it came from. `settle` gives the target, or else the reply. Never throws. */
export async function answer(
  host: Host,
  prompt: string,
  signal: AbortSignal,
  settle: () => Promise<string[] | Reply>,
): Promise<Reply> {
  if (!prompt.trim()) {
    const help = 'Say what to write, such as "a summary and a test plan".';
    return reply({ problems: [{ message: "The message is empty", help }] });
  }
  try {
    const settled = await settle();
    return Array.isArray(settled) ? await generate(host, prompt, settled, signal) : settled;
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
    const chosen = this.chosen.splice(0);
    await this.run(prompt, () => targetOf(this.host, prompt, chosen));
  }

  /** With the target that it had, whichever file is active by now. */
  async retry(id: number): Promise<void> {
    const turn = this.turns.find((it) => it.id === id);
    if (!turn || this.running) return;
    const { prompt, paths } = turn;
    await (paths ? this.run(prompt, async () => ({ paths, why: "as before" })) : this.send(prompt));
  }

  /** Sends a message whose target was in doubt. Its turn gives way, so that it is answered once. */
  async settle(id: number, paths: string[]): Promise<void> {
    const turn = this.turns.find((it) => it.id === id);
    if (!turn?.question || this.running) return;
    this.turns = this.turns.filter((it) => it !== turn);
    await this.run(turn.prompt, async () => ({ paths, why: "chosen" }));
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

  private async run(prompt: string, findTarget: () => Promise<Target>): Promise<void> {
    const turn: Turn = { id: ++this.lastId, prompt };
    this.turns = [...this.turns, turn].slice(-MOST_TURNS);
    this.running = new AbortController();
    this.changed.fire();
    turn.reply = await answer(this.host, prompt, this.running.signal, async () => {
      const target = await findTarget();
      if (target.paths.length === 0) {
        turn.question = target;
        return reply({});
      }
      turn.paths = target.paths;
      this.changed.fire();
      return target.paths;
    });
    this.running = undefined;
    this.changed.fire();
  }
}
