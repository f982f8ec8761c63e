import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test, type TestContext } from "node:test";

import * as agent from "../src/agent";
import { renewCopy } from "../src/client-file";
import { commands, editor, env, lm, workspace } from "./fake-vscode";
import { BINARY, message, openWindow, until } from "./window";

function withApi(t: TestContext) {
  const providers = [];
  lm.registerMcpServerDefinitionProvider = (_, provider) => (providers.push(provider), { dispose() {} });
  t.after(() => delete lm.registerMcpServerDefinitionProvider);
  return providers;
}

function assertServesMcp({ command, args }) {
  const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "test", version: "1" } };
  const input = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })}\n`;
  assert.equal(JSON.parse(execFileSync(command, args, { input, encoding: "utf8" })).result.serverInfo.name, "knockon");
}

test("the API gets a server once the folder is trusted, and the key only as it starts", async (t) => {
  const providers = withApi(t);
  const { host, context, root } = openWindow(t);
  workspace.isTrusted = false;
  await context.secrets.store("GOOGLE_API_KEY", "stored");
  agent.register(context, host());
  const [provider] = providers;
  assert.deepEqual(await provider.provideMcpServerDefinitions(), []);
  let told = false;
  provider.onDidChangeMcpServerDefinitions(() => (told = true));
  editor.trust();
  assert.ok(told);
  const [server] = await provider.provideMcpServerDefinitions();
  assert.deepEqual([server.env, server.cwd.fsPath], [{}, root]);
  assert.deepEqual((await provider.resolveMcpServerDefinition(server)).env, { GOOGLE_API_KEY: "stored" });
  assertServesMcp(server);
});

test("Antigravity gets a file once agreed, naming a copy of the binary that follows updates", async (t) => {
  const providers = withApi(t);
  const { host: open, context, root, scratch, write } = openWindow(t);
  env.appName = "Antigravity IDE";
  const bundle = (note: string) => write("../extension/bin/knockon", `#!/bin/sh\n# ${note}\nexec '${BINARY}' "$@"\n`, 0o755);
  bundle("first");
  editor.set("user", "knockon.path", "");
  editor.answer = (_, buttons) => buttons[0];
  const host = open();
  agent.register(context, host);
  await message(/now in .*mcp_config.json.*Refresh/);
  assert.equal(providers.length, 0);
  const entry = JSON.parse(readFileSync(join(root, ".agents/mcp_config.json"), "utf8")).mcpServers.knockon;
  assert.equal(entry.command, join(scratch, "global/knockon"));

  bundle("the update");
  await renewCopy(context, host);
  assert.match(readFileSync(entry.command, "utf8"), /the update/);
  rmSync(join(scratch, "extension"), { recursive: true });
  assertServesMcp(entry);
});

for (const [appName, path] of [
  ["Visual Studio Code", ".vscode/mcp.json"],
  ["Cursor", ".cursor/mcp.json"],
  ["Windsurf", "../home/.codeium/windsurf/mcp_config.json"],
]) {
  test(`${appName} without the API gets no file until the user says so`, async (t) => {
    const { host, context, root, write } = openWindow(t);
    env.appName = appName;
    editor.answer = (_, buttons) => buttons.find((button) => button === "Never Ask");
    agent.register(context, host());
    await until(() => context.globalState.get("agentOffered"));
    assert.ok(!existsSync(join(root, path)));

    const file = write(path, "{ broken");
    await commands.executeCommand("knockon.connectAgent");
    await message(/was left as it is/);
    assert.equal(readFileSync(file, "utf8"), "{ broken");
    rmSync(file);
    await commands.executeCommand("knockon.connectAgent");
    await commands.executeCommand("knockon.connectAgent");
    await message(/has knockon already/);
    assert.ok(readFileSync(file, "utf8").includes(BINARY));
  });
}
