// Jest's --filter: drops the test files that are to be left out.
const leftOut = require("./reports.cjs").leftOut();

module.exports = (paths) => {
  const kept = paths.filter((path) => !leftOut.has(path));
  // Jest 30 reads paths, and earlier versions objects. Each passes over the other kind.
  return { filtered: kept.flatMap((test) => [test, { test }]) };
};
