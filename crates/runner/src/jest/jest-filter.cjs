// Jest's --filter: drops the test files that are to be left out, and prepares the workers.
const reports = require("./reports.cjs");

reports.hideArguments();
if (reports.isTraced() || reports.leavesOutTests) {
  process.execArgv.push(`--require=${require.resolve("./jest-worker.cjs")}`);
  require("./jest-worker.cjs");
}

const leftOut = reports.leftOut();

module.exports = (paths) => {
  const kept = paths.filter((path) => !leftOut.has(path));
  // Jest 30 reads paths, and earlier versions objects. Each passes over the other kind.
  return { filtered: kept.flatMap((test) => [test, { test }]) };
};
