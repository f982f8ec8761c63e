/** Starts the server for the window's project, and the features that show its answers. */

import type { ExtensionContext } from "vscode";

import * as agent from "./agent";
import * as artifacts from "./artifacts";
import * as change from "./change";
import * as chat from "./chat";
import * as dashboard from "./dashboard";
import type { Host } from "./host";
import * as keys from "./keys";
import { WorkspaceHost } from "./server/workspace-host";
import * as shadowRoot from "./shadow-root";
import * as testing from "./testing";

type Feature = (context: ExtensionContext, host: Host) => unknown;

const FEATURES: Record<string, Feature> = {
  agent: agent.register,
  artifacts: artifacts.register,
  change: change.register,
  chat: chat.register,
  dashboard: dashboard.register,
  keys: keys.register,
  shadowRoot: shadowRoot.register,
  testing: testing.register,
};

let host: WorkspaceHost | undefined;

export function activate(context: ExtensionContext): void {
  const current = (host = new WorkspaceHost(context));
  context.subscriptions.push(current.log);
  current.open();
  Object.entries(FEATURES).forEach(async ([name, register]) => {
    try {
      await register(context, current);
    } catch (fault) {
      current.log.error(`${name} is not available:`, fault);
    }
  });
}

export async function deactivate(): Promise<void> {
  await host?.close();
}
