/** Offers knockon's MCP server to the editor's agent: through the API, or else in the client's file. */

import * as vscode from "vscode";

import { addToClient, type Client, clientOf, lastingBinary, renewCopy } from "./client-file";
import type { Host } from "./host";
import { addCommand, explain, plain } from "./notice";

// From VS Code 1.101, which is later than the extension's types.
interface Definition {
  cwd?: vscode.Uri;
  env: Record<string, string>;
}
interface McpApi {
  McpStdioServerDefinition: new (label: string, command: string, args: string[], env: object, version: string) => Definition;
  lm?: {
    registerMcpServerDefinitionProvider?(
      id: string,
      provider: {
        onDidChangeMcpServerDefinitions: vscode.Event<unknown>;
        provideMcpServerDefinitions(): Promise<Definition[]>;
        resolveMcpServerDefinition(server: Definition): Promise<Definition>;
      },
    ): vscode.Disposable;
  };
}

const ASKED = "agentOffered";

export function register(context: vscode.ExtensionContext, host: Host): void {
  const client = clientOf(vscode.env.appName);
  // The other editors may have the API, but their agents do not read it.
  const provided = client.id === "vscode" && provide(context, host);
  addCommand(context, "knockon.connectAgent", async () => {
    if (!provided) return connect(context, host, client);
    await host.binary();
    void vscode.window.showInformationMessage("The agent has knockon already. See MCP: List Servers.");
  });
  if (provided) return;

  const listener = host.onDidChangeState(({ kind }) => {
    if (kind !== "ready") return;
    listener.dispose();
    renewCopy(context, host)
      .then(() => offer(context, host, client))
      .catch((fault: unknown) => host.log.warn(`the agent's entry was not checked: ${fault}`));
  });
  context.subscriptions.push(listener);
}

/** Whether the editor took the provider. */
function provide(context: vscode.ExtensionContext, host: Host): boolean {
  const api = vscode as unknown as McpApi;
  const provider = {
    onDidChangeMcpServerDefinitions: host.onDidChangeState,
    async provideMcpServerDefinitions(): Promise<Definition[]> {
      const binary = await host.binary().catch(() => undefined);
      if (!binary) return [];
      const args = ["--root", host.root.fsPath, "mcp"];
      const server = new api.McpStdioServerDefinition("knockon", binary, args, {}, context.extension.packageJSON.version);
      return [Object.assign(server, { cwd: host.root })];
    },
    // The editor stores what is provided, so the key is added only as the server starts.
    resolveMcpServerDefinition: async (server: Definition) => Object.assign(server, { env: await host.environment() }),
  };
  try {
    const registration = api.lm?.registerMcpServerDefinitionProvider?.("knockon", provider);
    if (registration) context.subscriptions.push(registration);
    return registration !== undefined;
  } catch (fault) {
    host.log.warn(`the editor refused the MCP provider: ${fault}`);
    return false;
  }
}

/** Asks once for each workspace, unless the client has an entry there already. */
async function offer(context: vscode.ExtensionContext, host: Host, client: Client): Promise<void> {
  if (context.globalState.get(ASKED) || context.workspaceState.get(ASKED)) return;
  const { status, path, note } = await addToClient(await host.binary(), host.root.fsPath, client, ["--dry-run"]);
  if (status !== "added") return;
  await context.workspaceState.update(ASKED, true);
  const question = plain(`Let ${client.name}'s agent use knockon? This adds an MCP server to ${path}.${aside(note)}`);
  const answer = await vscode.window.showInformationMessage(question, "Add", "Not Here", "Never Ask");
  if (answer === "Never Ask") await context.globalState.update(ASKED, true);
  if (answer === "Add") await connect(context, host, client).catch(explain);
}

async function connect(context: vscode.ExtensionContext, host: Host, client: Client): Promise<void> {
  const command = await lastingBinary(context, host);
  const { status, path, note } = await addToClient(command, host.root.fsPath, client, ["--command", command]);
  const text = status === "unchanged" ? `${path} has knockon already.` : `knockon is now in ${path}. ${client.next}`;
  void vscode.window.showInformationMessage(plain(text + aside(note)));
}

function aside(note: string | null | undefined): string {
  return note ? ` Note: ${note}.` : "";
}
