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
    if (signal.aborted) return reply({ cancelled: true, summary: "Cancelled. Nothing was sent." });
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
  /** Of the turn that is being answered, and of those that wait for it. */
  private readonly unanswered = new Set<AbortController>();
  private lastAnswered: Promise<unknown> = Promise.resolve();
  private lastId = 0;

  constructor(private readonly host: Host) {}

  choose(paths: string[]): void {
    this.chosen = paths;
    this.changed.fire();
  }

  async send(prompt: string): Promise<void> {
    const chosen = this.chosen.splice(0);
    await this.run(prompt, () => targetOf(this.host, prompt, chosen));
  }

  /** With the target that it had, whichever file is active by now. */
  async retry(id: number): Promise<void> {
    const turn = this.turns.find((it) => it.id === id);
    if (!turn) return;
    const { prompt, paths } = turn;
    await (paths ? this.run(prompt, async () => ({ paths, why: "as before" })) : this.send(prompt));
  }

  /** Sends a message whose target was in doubt. Its turn gives way, so that it is answered once. */
  async settle(id: number, paths: string[]): Promise<void> {
    const turn = this.turns.find((it) => it.id === id);
    if (!turn?.question) return;
    this.turns = this.turns.filter((it) => it !== turn);
    await this.run(turn.prompt, async () => ({ paths, why: "chosen" }));
  }

  cancel(): void {
    this.unanswered.forEach((it) => it.abort());
  }

  clear(): void {
    this.turns = this.turns.filter((it) => !it.reply);
    this.changed.fire();
  }

  dispose(): void {
    this.cancel();
    this.changed.dispose();
  }

  /** A message that comes while another is answered waits for it, with the target that it has now. */
  private async run(prompt: string, findTarget: () => Promise<Target>): Promise<void> {
    const turn: Turn = { id: ++this.lastId, prompt, isWaiting: this.unanswered.size > 0 };
    const [controller, earlier] = [new AbortController(), this.lastAnswered];
    this.turns = [...this.turns, turn].filter((it, at, all) => !it.reply || at >= all.length - MOST_TURNS);
    this.unanswered.add(controller);
    this.changed.fire();
    const answered = answer(this.host, prompt, controller.signal, async () => {
      const target = await findTarget();
      if (target.paths.length === 0) {
        if (!controller.signal.aborted) turn.question = target;
        return reply({});
      }
      turn.paths = target.paths;
      this.changed.fire();
      await earlier;
      turn.isWaiting = false;
      this.changed.fire();
      return target.paths;
    });
    this.lastAnswered = Promise.all([earlier, answered]);
    turn.reply = await answered;
    this.unanswered.delete(controller);
    this.changed.fire();
  }
}
