import * as vscode from "vscode";
import { listed } from "../artifacts/reply";
import type { Host } from "../host";
import { activePath, folderOf } from "./active";
import type { Target } from "./messages";
import { pathsOf } from "./target";

interface Item extends vscode.QuickPickItem {
  paths(): Promise<string[] | undefined>;
}

/** Undefined if the user backs out; empty to leave the target to the message. */
export async function pickTarget(host: Host): Promise<string[] | undefined> {
  const active = await activePath(host);
  const fixed = (label: string, path: string) => ({
    label,
    description: path,
    paths: async () => [path],
  });
  const nearby =
    active === undefined
      ? []
      : [fixed("Active file", active), fixed("Its folder", await folderOf(host, active))];
  const picked = await vscode.window.showQuickPick(
    [
      {
        label: "Automatic",
        description: "a path in the message, else the active file",
        paths: async () => [],
      },
      ...nearby,
      fixed("Workspace", "."),
      ...browsing(host),
    ],
    { placeHolder: "What is the next message about?" },
  );
  return picked?.paths();
}

/** Settles a doubt. Undefined if the user backs out. */
export async function askTarget(
  host: Host,
  { why, choices = [] }: Target,
  token?: vscode.CancellationToken,
): Promise<string[] | undefined> {
  const offered = choices.map((paths): Item => ({ label: listed(paths), paths: async () => paths }));
  // The workspace comes last: with no other choice, Enter would send it.
  offered.splice(-1, 0, ...browsing(host));
  const options = { title: "What should be sent to the model?", placeHolder: why, ignoreFocusOut: true };
  const paths = await (await vscode.window.showQuickPick(offered, options, token))?.paths();
  return paths?.length ? paths : undefined;
}

function browsing(host: Host): Item[] {
  return [
    { label: "Files…", paths: () => browse(host, "file") },
    { label: "Folders…", paths: () => browse(host, "folder") },
  ];
}

export async function browse(host: Host, kind: "file" | "folder"): Promise<string[] | undefined> {
  const uris = await vscode.window.showOpenDialog({
    defaultUri: host.root,
    canSelectFiles: kind === "file",
    canSelectFolders: kind === "folder",
    canSelectMany: true,
    openLabel: "Choose",
  });
  return uris && pathsOf(host, uris);
}
