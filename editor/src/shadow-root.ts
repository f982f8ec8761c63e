/** Carries the setting for the artifacts' folder to knockon.toml, which alone decides it. */

import { readFile } from "node:fs/promises";

import { type ExtensionContext, window, workspace } from "vscode";

import { ApiError, type Host } from "./host";
import { explain, plain } from "./notice";
import { chosen } from "./settings";

const SETTING = "artifacts.shadowRoot";
const DEFAULT = ".artifacts";
const DECLINED = "declinedShadowRoot";

export function register(context: ExtensionContext, host: Host): void {
  let known = chosen<string>(SETTING);
  const firstReady = host.onDidChangeState(({ kind }) => {
    if (kind !== "ready") return;
    firstReady.dispose();
    if (known !== undefined && known !== context.workspaceState.get(DECLINED)) offer(context, host, known).catch(explain);
  });
  const changes = workspace.onDidChangeConfiguration(() => {
    const wanted = chosen<string>(SETTING);
    if (wanted === known) return;
    known = wanted;
    if (host.state.kind === "off") return;
    // A user's setting changes in every window at once, and each has a project of its own.
    const forThisProject = workspace.getConfiguration().inspect(SETTING)?.workspaceValue;
    (wanted && forThisProject ? write(host, wanted) : offer(context, host, wanted ?? DEFAULT)).catch(explain);
  });
  context.subscriptions.push(firstReady, changes);
}

async function offer(context: ExtensionContext, host: Host, root: string): Promise<void> {
  if (await seemsSet(host, root)) return;
  const question = plain(`${SETTING} is ${root}, but knockon.toml decides where artifacts go. Write it there?`);
  const answer = await window.showInformationMessage(question, "Write knockon.toml", "Do Not Write");
  if (answer === "Do Not Write") await context.workspaceState.update(DECLINED, root);
  // The question may have stood while the setting changed again.
  else if (answer && root === (chosen(SETTING) ?? DEFAULT)) await write(host, root);
}

/** It only spares a question, so it need not know every way to write TOML. */
async function seemsSet(host: Host, root: string): Promise<boolean> {
  const text = await readFile(host.uri("knockon.toml").fsPath, "utf8").catch(() => "");
  return root === (/^[^#\n]*\broot\s*=\s*["']([^"']*)/m.exec(text)?.[1] ?? DEFAULT);
}

async function write(host: Host, wanted: string): Promise<void> {
  const { root, changed, warnings } = await host.ask("set_artifacts_root", { root: wanted }).catch((fault: ApiError) => {
    throw new ApiError(fault.code, `${SETTING} was not set to ${wanted}: ${fault.message}`, fault.help);
  });
  if (!changed) return;
  const sentences = [`knockon.toml now puts artifacts in ${root}`, ...warnings.map(({ message }) => message)];
  void window.showInformationMessage(plain(`${sentences.join(". ")}.`));
}
