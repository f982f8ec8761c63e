import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, statSync, symlinkSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { dirname, join, relative } from "node:path";
import { test } from "node:test";

import { Supervisor } from "../src/server/supervisor";
import { editor, Uri, window, workspace } from "./fake-vscode";
import { BINARY, message, openWindow, servers, until } from "./window";

const assertGone = (pid: number) => assert.throws(() => process.kill(pid, 0), { code: "ESRCH" });

test("the server answers, tells of saves, returns after a kill and ends with the window", async (t) => {
  const { host: open, write } = openWindow(t);
  const host = open();
  let changes = 0;
  host.onDidChange(() => (changes += 1));
  const found = async () => (await host.ask("search_files", { query: "cart" })).total;
  assert.equal(await found(), 1);
  await assert.rejects(host.ask("get_dependencies", { file: "gone.py" }), { code: "FILE_NOT_FOUND", help: /./ });

  await until(() => changes === 1);
  write("cart_rules.py", "");
  await until(() => changes > 1);

  const link = await host.link();
  process.kill(servers()[0], "SIGKILL");
  await until(() => servers().length === 2);
  assert.equal(await found(), 2);
  const token = link.split("#token=")[1];
  assert.ok((await host.link()).endsWith(token));
  assert.ok(!editor.log.join().includes(token));
  assert.deepEqual(editor.messages, []);

  await host.close();
  servers().forEach(assertGone);
  await assert.rejects(found(), { code: "CLOSING" });
});

test("a server that keeps dying is left down until it is asked for", async (t) => {
  const { root } = openWindow(t);
  const launch = async () => ({ binary: BINARY, root, port: 0, environment: {} });
  const server = new Supervisor(launch, window.createOutputChannel(), [1, 1]);
  t.after(() => server.stop(new Error("done")));
  const killer = server.onDidChangeState(({ kind }) => kind === "ready" && process.kill(servers().at(-1), "SIGKILL"));
  server.start();
  await until(() => server.state.kind === "failed");
  await assert.rejects(server.address(), { code: "SERVER_CRASHED", message: /3 times.*SIGKILL/ });
  killer.dispose();
  server.start();
  await server.address();
  assert.equal(servers().length, 4);
});

test("restarts in a burst leave one server, on the same port", async (t) => {
  const host = openWindow(t).host();
  const before = await host.link();
  editor.set("user", "knockon.port", Number(new URL(before).port));
  await until(() => servers().length === 2);
  for (let round = 0; round < 5; round += 1) await editor.commands.get("knockon.restartServer")();
  assert.equal(await host.link(), before);
  servers().slice(0, -1).forEach(assertGone);
  assert.deepEqual(editor.messages, []);
});

test("a taken port is explained, and another one mends it", async (t) => {
  const { host: open } = openWindow(t);
  const other = createServer().listen(0, "127.0.0.1");
  t.after(() => other.close());
  await once(other, "listening");
  const { port } = other.address() as AddressInfo;
  editor.set("workspace", "knockon.port", port);
  const host = open();
  assert.ok((await message(new RegExp(`${port}.*knockon.port`))).buttons.includes("Open Settings"));
  await assert.rejects(host.link(), { code: "PORT_IN_USE" });
  editor.set("workspace", "knockon.port", "[x](command:quit)");
  assert.doesNotMatch((await message(/0 to 65535/)).text, /\]\(/);
  editor.set("workspace", "knockon.port", 0);
  await host.link();
});

test("a missing or wrong binary is explained", async (t) => {
  const { host: open, write, root } = openWindow(t);
  const host = open();
  for (const [path, expected] of [
    [join(root, "absent"), /not an executable file/],
    [root, /not an executable file/],
    ["./knockon", /not an absolute path/],
    [write("quits", "#!/bin/sh\nexit 3\n", 0o755), /did not start \(exit status 3\)/],
    [write("talks", "#!/bin/sh\necho hello\nexec cat\n", 0o755), /does not answer as knockon/],
    [write("unloadable", "#!/no/such/loader\n", 0o755), /did not start.*ENOENT/],
  ]) {
    editor.set("user", "knockon.path", path);
    await assert.rejects(host.link(), { message: expected });
    assert.match(editor.messages.at(-1).text, expected);
    assert.ok(editor.messages.at(-1).buttons.includes("Open Settings"));
  }
  servers().forEach(assertGone);
});

test("a silent program holds up neither a cancelled question nor the closing window", async (t) => {
  const { host: open, write } = openWindow(t);
  editor.set("user", "knockon.path", write("silent", "#!/bin/sh\nexec sleep 600\n", 0o755));
  const host = open();
  const stop = new AbortController();
  const asked = host.ask("find_cycles", {}, stop.signal);
  await until(() => servers().length);
  stop.abort();
  await assert.rejects(asked, { code: "CANCELLED" });
  await host.close();
  servers().forEach(assertGone);
});

test("the binary is the setting's, the package's or PATH's, and never the workspace's", async (t) => {
  const { host: open, write, scratch } = openWindow(t);
  const planted = write("knockon", "#!/bin/sh\n", 0o755);
  editor.settings = { user: {}, workspace: { "knockon.path": planted } };
  process.env.PATH = `${relative(".", dirname(planted))}:`;
  const host = open();
  await message(/no knockon binary/);

  const onPath = join(scratch, "knockon");
  symlinkSync(BINARY, onPath);
  process.env.PATH += scratch;
  assert.equal(await host.binary(), onPath);
  const bundled = write("../extension/bin/knockon", "", 0o644);
  assert.equal(await host.binary(), bundled);
  assert.ok(statSync(bundled).mode & 0o100);
  const atHome = write("../home/knockon", "", 0o755);
  editor.settings.user["knockon.path"] = "~/knockon";
  t.mock.method(await import("node:os").then((os) => os.default), "homedir", () => dirname(atHome));
  assert.equal(await host.binary(), atHome);
});

test("nothing runs until the folder is trusted", async (t) => {
  const { host: open, root } = openWindow(t);
  workspace.isTrusted = false;
  const host = open();
  await assert.rejects(host.ask("find_cycles", {}), { code: "UNTRUSTED" });
  await assert.rejects(host.binary(), { code: "UNTRUSTED" });
  await editor.commands.get("knockon.restartServer")();
  assert.deepEqual((await message(/not trusted/)).buttons, ["Manage Trust"]);
  assert.deepEqual([servers(), existsSync(join(root, ".knockon"))], [[], false]);
  editor.trust();
  await host.ask("find_cycles", {});
});

test("of several folders the first is the project, and paths outside it have no name", async (t) => {
  const { host: open, root } = openWindow(t);
  workspace.workspaceFolders.push({ uri: Uri.file(`${root} 2`), name: "second" });
  const host = open();
  await message(/first folder only, my project/);
  const names = [root, `${root}/a/b #1.py`, `${root}/..x`, `${root} 2/a.py`, dirname(root)].map(Uri.file);
  assert.deepEqual(
    [...names, new Uri("git", `${root}/app.py`)].map((uri) => host.pathOf(uri)),
    [".", "a/b #1.py", "..x", undefined, undefined, undefined],
  );
});
