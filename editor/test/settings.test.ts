import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { test } from "node:test";

import * as keys from "../src/keys";
import { commands, editor } from "./fake-vscode";
import { message, openWindow } from "./window";

test("the model gets the user's key and settings, at the user's address", async (t) => {
  const { host: open, context, write } = openWindow(t);
  const requests = [];
  const model = createServer(async (request, reply) => {
    const key = request.headers["x-goog-api-key"] ?? request.headers.authorization;
    requests.push({ path: request.url, key, body: await json(request) });
    reply.writeHead(400).end("{}");
  }).listen(0, "127.0.0.1");
  t.after(() => model.close());
  await once(model, "listening");
  const address = `http://127.0.0.1:${(model.address() as AddressInfo).port}`;

  write("knockon.toml", '[artifacts]\nmodel = "from-toml"\ntemperature = 1.5\n');
  process.env.GEMINI_API_KEY = "key-of-the-shell";
  editor.set("user", "knockon.modelEndpoint", `${address}/user`);
  editor.set("workspace", "knockon.modelEndpoint", `${address}/workspace`);
  editor.set("workspace", "knockon.provider", "openai");
  editor.set("workspace", "artifacts.gemini.apiKey", "key-of-a-file");
  const host = open();
  keys.register(context);
  await message(/does not use artifacts.gemini.apiKey/);
  const sent = async () => {
    const input = { prompt: "Summarize", paths: ["cart.py"], options: host.generationOptions() };
    await assert.rejects(host.ask("generate_artifact", input), { code: "MODEL_REQUEST_REFUSED" });
    const { path, key, body } = requests.pop();
    return [path, key, body.model, (body.generation_config ?? body).temperature];
  };
  assert.deepEqual(await sent(), ["/user/v1/interactions", "key-of-the-shell", "from-toml", 1.5]);

  editor.answer = () => " key-typed\n";
  await commands.executeCommand("knockon.setApiKey");
  const chosen = { "gemini.model": "m", "gemini.temperature": 0, maxFilesPerFolder: 3, maxFileSizeKB: 8, conflictStrategy: "timestamp" };
  for (const [name, value] of Object.entries(chosen)) editor.set("workspace", `artifacts.${name}`, value);
  assert.deepEqual(Object.values(host.generationOptions()), Object.values(chosen));
  assert.deepEqual(await sent(), ["/user/v1/interactions", "key-typed", "m", 0]);

  editor.set("user", "knockon.provider", "openai");
  assert.deepEqual(await sent(), ["/user/chat/completions", undefined, "m", 0]);
  editor.set("user", "knockon.provider", "gemini");
  await commands.executeCommand("knockon.clearApiKey");
  assert.equal((await sent())[1], "key-of-the-shell");
  assert.doesNotMatch(JSON.stringify([editor.log, editor.messages]), /key-(typed|of)/);
});

test("a locked keyring leaves the server running", async (t) => {
  const { host, context } = openWindow(t);
  t.mock.method(context.secrets, "get", () => Promise.reject(new Error("locked")));
  await host().ask("find_cycles", {});
  assert.match(editor.log.join(), /stored key cannot be read.*locked/);
});
