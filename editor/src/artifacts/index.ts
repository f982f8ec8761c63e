// The Artifacts tree and its commands.

import * as vscode from "vscode";
import type { Host } from "../host";
import * as actions from "./actions";
import type { Artifact } from "./generation";
import { type Node, artifactsIn } from "./nodes";
import { problemOf, showProblem } from "./problem";
import { ArtifactTree } from "./tree";

export function register(context: vscode.ExtensionContext, host: Host): void {
  const tree = new ArtifactTree(host);

  const command = (name: string, run: (node?: Node, selection?: Node[]) => Promise<void>) =>
    vscode.commands.registerCommand(name, async (node?: Node, selection?: Node[]) => {
      try {
        await run(node, selection);
      } catch (error) {
        void showProblem(problemOf(error));
      }
    });
  const onChosen =
    (run: (host: Host, chosen: Artifact[]) => Promise<void>) =>
    async (node?: Node, selection?: Node[]) => {
      const rows = selection?.length ? selection : node && [node];
      const chosen = rows ? [...new Set(rows.flatMap(artifactsIn))] : await actions.pick(host);
      if (chosen.length > 0) await run(host, chosen);
    };

  context.subscriptions.push(
    tree,
    host.onDidChange(() => tree.refresh()),
    host.onDidChangeState(() => tree.refresh()),
    command("artifacts.refresh", async () => tree.refresh()),
    command("artifacts.open", onChosen(actions.open)),
    command("artifacts.regenerate", onChosen(actions.regenerate)),
    command("artifacts.delete", onChosen(actions.remove)),
    command("artifacts.refreshStale", () => actions.refreshStale(host)),
    command("artifacts.clean", () => actions.clean(host)),
  );
}
