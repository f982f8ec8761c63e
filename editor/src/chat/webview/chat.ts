// The script of the chat's page. The extension holds the conversation; the page, only the draft.

import { listed } from "../../artifacts/reply";
import type { FromPage, Target, ToPage, Turn } from "../messages";
import { drawTurn, element } from "./turn";

declare function acquireVsCodeApi(): {
  postMessage(message: FromPage): void;
  getState(): { draft: string } | undefined;
  setState(state: { draft: string }): void;
};

const editor = acquireVsCodeApi();
const post = (message: FromPage) => editor.postMessage(message);
const part = (id: string) => document.getElementById(id) as HTMLElement;
const input = part("message") as HTMLTextAreaElement;
const sendButton = part("send") as HTMLButtonElement;
const drawn = new Map<number, { json: string; node: HTMLElement }>();
let isBusy = false;
let pause: number | undefined;

window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => {
  if (data.kind === "turns") showTurns(data.turns);
  else if (data.kind === "target") showTarget(data.target);
  else if (data.kind === "focus") input.focus();
});
input.addEventListener("input", () => {
  keepDraft();
  pause = window.setTimeout(() => post({ kind: "draft", text: input.value }), 150);
});
input.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.key === "Escape" && isBusy) post({ kind: "cancel" });
  if (event.key === "Enter" && !event.shiftKey) {
    event.preventDefault();
    send();
  }
});
sendButton.addEventListener("click", send);
part("change").addEventListener("click", () => post({ kind: "changeTarget" }));
for (const kind of ["cancel", "clear"] as const) {
  part(kind).addEventListener("click", () => {
    post({ kind });
    input.focus();
  });
}

input.value = editor.getState()?.draft ?? "";
keepDraft();
post({ kind: "ready", text: input.value });
// The editor may have focused the view before this script ran.
if (document.hasFocus()) input.focus();
window.addEventListener("focus", () => {
  if (document.activeElement === document.body) input.focus({ preventScroll: true });
});

// The footer grows when the target's name wraps, and would cover the end of the conversation.
let shownHeight = 0;
new ResizeObserver(([entry]) => {
  if (!entry) return;
  entry.target.scrollTop += Math.max(shownHeight - entry.target.clientHeight, 0);
  shownHeight = entry.target.clientHeight;
}).observe(part("conversation"));

function send(): void {
  if (sendButton.disabled) return;
  post({ kind: "send", text: input.value });
  isBusy = true;
  input.value = "";
  keepDraft();
  input.focus();
}

function keepDraft(): void {
  window.clearTimeout(pause);
  editor.setState({ draft: input.value });
  enableSend();
}

function enableSend(): void {
  sendButton.disabled = !input.value.trim();
}

function showTarget({ paths, why }: Target): void {
  const line = part("target");
  const names = paths.length > 0 ? listed(paths) : "to be asked";
  const parts = ["Target: ", element("strong", "", names), element("span", "quiet", ` (${why})`)];
  const next = element("span", "", ...parts);
  if (next.textContent !== line.textContent) line.replaceChildren(next);
  line.title = paths.join("\n");
}

/** Redraws only what changed, so that focus stays and a screen reader says nothing twice. */
function showTurns(turns: Turn[]): void {
  isBusy = turns.some((it) => !it.reply);
  part("cancel").hidden = !isBusy;
  part("welcome").hidden = turns.length > 0;
  part("clear").hidden = turns.length === 0;
  enableSend();
  for (const [id, { node }] of drawn) {
    if (turns.some((it) => it.id === id)) continue;
    node.remove();
    drawn.delete(id);
  }
  for (const turn of turns) {
    const json = JSON.stringify(turn);
    const old = drawn.get(turn.id);
    if (old?.json === json) continue;
    const node = drawTurn(turn, post);
    if (old) old.node.replaceWith(node);
    else part("log").append(node);
    drawn.set(turn.id, { json, node });
    node.scrollIntoView({ block: "nearest" });
  }
}
