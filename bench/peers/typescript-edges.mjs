// Usage: typescript-edges.mjs NODE_MODULES FOLDER PACKAGE
// Prints, as JSON pairs, the imports between the files of FOLDER as the compiler resolves them.
import { createRequire } from "node:module";
import path from "node:path";
import process from "node:process";

const [modules, folder, name] = process.argv.slice(2);
const ts = createRequire(import.meta.url)(path.join(modules, "typescript"));

const files = new Set(ts.sys.readDirectory(path.resolve(folder), [".ts", ".tsx", ".js", ".jsx"]));
const program = ts.createProgram([...files], {
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  // A package that imports itself by name means its source, though it exports its build.
  paths: { [`${name}/*`]: [path.resolve(folder, "*")] },
  allowJs: true,
  noLib: true,
  types: [],
});

const edges = [];
// The compiler's own record of each module name that it met, which is not in its public types.
program.forEachResolvedModule(({ resolvedModule }, _name, _mode, importer) => {
  const pair = [program.getSourceFileByPath(importer).fileName, resolvedModule?.resolvedFileName];
  if (pair.every((file) => files.has(file))) {
    edges.push(pair.map((file) => path.relative(".", file)));
  }
});
process.stdout.write(JSON.stringify(edges));
