import { posix } from "node:path";
import * as vscode from "vscode";
import { shownState } from "../../../web/src/api/artifactState";
import type { Host } from "../host";
import type { Artifact } from "./generation";
import { type Node, type Source, artifactsIn, mirror, tally } from "./nodes";
import { kindOf } from "./open";
import { problemOf, sentence } from "./problem";
import { some } from "./reply";

/** A source with more artifacts than this starts folded. */
const MOST_UNFOLDED = 30;

const LOOKS = {
  fresh: ["book", undefined],
  stale: ["warning", "list.warningForeground"],
  superseded: ["history", undefined],
  orphaned: ["debug-disconnect", "list.errorForeground"],
} as const;

/** The editor asks for the roots only while the view shows, so a hidden tree costs nothing. */
export class ArtifactTree implements vscode.TreeDataProvider<Node>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view: vscode.TreeView<Node>;

  constructor(private readonly host: Host) {
    this.view = vscode.window.createTreeView("artifactsView", {
      treeDataProvider: this,
      showCollapseAll: true,
      canSelectMany: true,
    });
  }

  refresh(): void {
    this.changed.fire(undefined);
  }

  async getChildren(node?: Node): Promise<Node[]> {
    if (!node) return this.roots();
    if ("artifact" in node) return [];
    return [...node.artifacts.map((artifact) => ({ artifact })), ...node.sources];
  }

  async getTreeItem(node: Node): Promise<vscode.TreeItem> {
    return "artifact" in node ? artifactItem(node.artifact) : this.sourceItem(node);
  }

  dispose(): void {
    this.view.dispose();
    this.changed.dispose();
  }

  private async roots(): Promise<Node[]> {
    try {
      const { artifacts, warnings } = await this.host.ask("list_artifacts", {});
      const messages = (warnings ?? []).map((it) => it.message);
      this.view.message = some(messages, 3, "\n") || undefined;
      this.view.description = tally(artifacts);
      return mirror(artifacts);
    } catch (error) {
      // A message also keeps the welcome text from claiming that there are none.
      this.view.message = `The artifacts cannot be listed. ${sentence(problemOf(error))}`;
      this.view.description = "";
      return [];
    }
  }

  private async sourceItem(source: Source): Promise<vscode.TreeItem> {
    const { path } = source;
    const artifacts = artifactsIn(source);
    const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
    const item = new vscode.TreeItem(
      path === "." ? "Workspace" : posix.basename(path),
      artifacts.length > MOST_UNFOLDED ? Collapsed : Expanded,
    );
    item.id = `source:${path}`;
    item.description = tally(artifacts);
    item.tooltip = path;
    item.contextValue = "source";
    const isFolder = source.sources.length > 0 || (await kindOf(this.host, path)) === "folder";
    item.iconPath = new vscode.ThemeIcon(
      path === "." ? "root-folder" : isFolder ? "symbol-folder" : "symbol-file",
    );
    return item;
  }
}

function artifactItem(artifact: Artifact): vscode.TreeItem {
  const { artifactPath, edited, reason, model, createdAt } = artifact;
  const state = shownState(artifact);
  const [icon, colour] = LOOKS[state];
  const item = new vscode.TreeItem(posix.basename(artifactPath));
  item.id = `artifact:${artifactPath}`;
  item.description = [state !== "fresh" && state, edited && "edited"].filter(Boolean).join(", ");
  item.iconPath = new vscode.ThemeIcon(icon, colour && new vscode.ThemeColor(colour));
  item.tooltip = [
    artifactPath,
    reason ? `${state}: ${reason}` : state,
    `Written ${new Date(createdAt).toLocaleString()}${model ? ` by ${model}` : ""}`,
  ].join("\n");
  item.contextValue = state === "orphaned" ? "artifact.orphaned" : "artifact";
  item.command = { title: "Open", command: "artifacts.open", arguments: [{ artifact }] };
  return item;
}
