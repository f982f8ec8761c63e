import * as vscode from "vscode";
import type { Host } from "../host";
import { activePath, folderOf, pathsOf } from "./target";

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
      { label: "Files…", paths: () => browse(host, "file") },
      { label: "Folders…", paths: () => browse(host, "folder") },
    ],
    { placeHolder: "What is the next message about?" },
  );
  return picked?.paths();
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
