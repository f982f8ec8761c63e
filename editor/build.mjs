// Bundles the extension into dist/. With `--test [NAME…]`, bundles and runs test/NAME.test.ts instead.

import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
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
  await build({ ...forNode, entryPoints: ["src/extension.ts"], outdir: "dist", external: ["vscode"] });
  await build({ ...shared, entryPoints: ["src/chat/webview/chat.ts", "src/chat/webview/chat.css"], outdir: "dist" });
}
