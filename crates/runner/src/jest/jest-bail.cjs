// A Jest reporter that writes the report of --json, which Jest itself leaves out when it bails.
const { writeFileSync } = require("node:fs");

module.exports = class Knockon {
  constructor({ outputFile }) {
    this.outputFile = outputFile;
  }

  onRunComplete(_contexts, { testResults: files }) {
    const testResults = files.map((file) => ({
      name: file.testFilePath,
      status: file.testExecError || file.numFailingTests > 0 ? "failed" : "passed",
      message: file.failureMessage ?? "",
      // The details of a failure may refer to themselves.
      assertionResults: file.testResults.map((test) => ({ ...test, failureDetails: undefined })),
    }));
    writeFileSync(this.outputFile, JSON.stringify({ testResults }));
  }
};
