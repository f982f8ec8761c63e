// Jest's --filter: drops the test files that left-out.json lists.
const { resolve } = require("node:path");
const { root, files } = require("./left-out.json");

const leftOut = new Set(files.map((file) => resolve(root, file)));

module.exports = (paths) => {
  const kept = paths.filter((path) => !leftOut.has(path));
  // Jest 30 reads paths, and earlier versions objects. Each passes over the other kind.
  return { filtered: kept.flatMap((test) => [test, { test }]) };
};
