// Bundles the extension into dist/. With `--test [NAME…]`, bundles and runs test/NAME.test.ts instead.

import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

import { build } from "esbuild";

const here = fileURLToPath(new URL(".", import.meta.url));
const shared = { absWorkingDir: here, bundle: true, logLevel: "warning" };
const forNode = { ...shared, platform: "node", target: "node20" };
const [mode, ...chosen] = process.argv.slice(2);

if (mode === "--test") {
  const all = readdirSync(`${here}test`).flatMap((file) => /^(.+)\.test\.ts$/.exec(file)?.[1] ?? []);
  const names = chosen.length ? chosen : all;
  await build({
    ...forNode,
    entryPoints: names.map((name) => `test/${name}.test.ts`),
    outdir: "dist-test",
    alias: { vscode: "./test/fake-vscode.ts" },
    sourcemap: "inline",
  });
  const files = names.map((name) => `dist-test/${name}.test.js`);
  const options = { cwd: here, stdio: "inherit" };
  process.exitCode = spawnSync(process.execPath, ["--enable-source-maps", "--test", "--test-reporter=spec", ...files], options).status ?? 1;
} else {
  const output = { outdir: "dist", metafile: true };
  const bundles = [
    await build({ ...forNode, ...output, entryPoints: ["src/extension.ts"], external: ["vscode"] }),
    await build({ ...shared, ...output, entryPoints: ["src/chat/webview/chat.ts", "src/chat/webview/chat.css"] }),
  ];
  // scripts/licenses.py takes the licences of the bundled libraries from these folders.
  const inputs = bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  const folders = inputs.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []);
  const list = JSON.stringify([...new Set(folders)].sort());
  const listFile = `${here}dist/bundled-packages.json`;
  // Like esbuild, leave an unchanged file alone: another packaging run may be reading it.
  if (!existsSync(listFile) || readFileSync(listFile, "utf8") !== list) writeFileSync(listFile, list);
}
