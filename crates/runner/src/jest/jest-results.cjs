// Jest's --testResultsProcessor. The details of a failure may refer to themselves, which --json cannot write.
module.exports = (results) => {
  for (const file of results.testResults) {
    for (const test of file.testResults) test.failureDetails = [];
  }
  return results;
};
