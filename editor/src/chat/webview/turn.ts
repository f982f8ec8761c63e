// Draws a message and its reply. Words only ever become text nodes.

import { count } from "../../../../web/src/components/figures";
import { type Problem, REMEDIES, type Reply, listed } from "../../artifacts/reply";
import type { FromPage, Target, Turn } from "../messages";

type Post = (message: FromPage) => void;

/** A workspace can leave out thousands of files. */
const MOST_LISTED = 100;

export function drawTurn({ id, prompt, paths, question, isWaiting, reply }: Turn, post: Post): HTMLElement {
  const asked = element("div", "asked", element("p", "words", prompt));
  if (paths) asked.append(element("p", "quiet", `About ${listed(paths, 5)}`));
  if (question) return element("article", "", asked, drawQuestion(id, question, post));
  if (!reply && isWaiting) return element("article", "", asked, element("p", "quiet", "Waiting for the message before it…"));
  if (!reply) {
    const bar = element("div", "progress");
    bar.setAttribute("role", "progressbar");
    bar.setAttribute("aria-label", "Writing");
    return element("article", "", asked, element("p", "quiet", "Writing…"), bar);
  }
  const turn = element("article", "", asked, ...drawReply(reply, post));
  if (reply.artifacts.length === 0) {
    turn.append(button("Try again", "secondary", () => post({ kind: "retry", id })));
  }
  return turn;
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function drawQuestion(id: number, { why, choices = [] }: Target, post: Post): HTMLElement {
  const offer = (title: string, choice?: number) =>
    button(title, "secondary", () => post({ kind: "answer", id, choice }));
  return element(
    "div",
    "question",
    element("p", "words", `Nothing was sent: ${why}.`),
    element("p", "", element("strong", "", "What should be sent to the model?")),
    element("div", "choices", ...choices.map((it, at) => offer(listed(it), at)), offer("Other…")),
  );
}

function drawReply(reply: Reply, post: Post): HTMLElement[] {
  const link = (path: string) => {
    const made = element("a", "", path);
    made.href = "#";
    made.addEventListener("click", (event) => {
      event.preventDefault();
      post({ kind: "open", path });
    });
    return made;
  };
  const { summary, artifacts, filesUsed, filesLeftOut, notes, problems } = reply;
  const leftOut = filesLeftOut.map((it) => `${it.path}: ${it.reason}`);
  return [
    ...(summary ? [element("p", "words", summary)] : []),
    ...(artifacts.length > 0 ? [list(artifacts.map(link))] : []),
    ...folded(`Used ${count(filesUsed.length, "file")}`, filesUsed, link),
    ...folded(`Left out ${leftOut.length}`, leftOut, (it) => it),
    ...notes.map((it) => element("p", "quiet", it)),
    ...problems.map((it) => drawProblem(it, post)),
  ];
}

function drawProblem({ message, help, remedy }: Problem, post: Post): HTMLElement {
  const box = element("div", "problem", element("p", "words", message));
  if (help) box.append(element("p", "quiet", help));
  if (remedy) box.append(button(REMEDIES[remedy].title, "", () => post({ kind: "remedy", remedy })));
  return box;
}

function folded(
  title: string,
  items: string[],
  draw: (item: string) => Node | string,
): HTMLElement[] {
  if (items.length === 0) return [];
  const more = items.length > MOST_LISTED ? [`and ${items.length - MOST_LISTED} more`] : [];
  const rows = list([...items.slice(0, MOST_LISTED).map(draw), ...more]);
  const details = element("details", "", element("summary", "quiet", title), rows);
  details.open = items.length <= 3;
  return [details];
}

function list(items: (Node | string)[]): HTMLElement {
  return element("ul", "", ...items.map((it) => element("li", "", it)));
}

function button(title: string, className: string, press: () => void): HTMLElement {
  const made = element("button", className, title);
  made.addEventListener("click", press);
  return made;
}
