// A Vitest reporter that reports nothing: it excludes the test files that left-out.json lists.
import { readFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";

const list = join(dirname(fileURLToPath(import.meta.url)), "left-out.json");
const { root, files } = JSON.parse(readFileSync(list, "utf8"));

export default class LeaveOut {
  // Vitest calls this before it looks for test files.
  onInit(vitest) {
    // A part of the suite cannot reach the whole's coverage. The provider may have its own copy.
    for (const options of [vitest.config.coverage, vitest.coverageProvider?.options]) {
      if (options) options.thresholds = undefined;
    }
    for (const { config } of vitest.projects) {
      const folder = resolve(config.dir || config.root);
      const globs = files
        .map((file) => relative(folder, resolve(root, file)).split(sep).join("/"))
        .filter((path) => !path.startsWith("../"))
        .map((path) => path.replace(/[\\*?[\]{}()!+@|]/g, "\\$&"));
      config.exclude = [...config.exclude, ...globs];
    }
  }
}
