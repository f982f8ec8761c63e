// Loaded by Mocha's --require. Listens to the run beside the project's reporter, leaves out tests
// and traces them.
const { createRequire } = require("node:module");
const { realpathSync } = require("node:fs");

const reports = require("./reports.cjs");
const trace = require("./trace.cjs");

// In parallel mode the workers load this too, and the main process hears of their tests.
if (process.env.MOCHA_WORKER_ID === undefined) {
  reports.hideArguments();
  const path = reports.begin("mocha");
  const tracer = reports.isTraced() ? trace.start() : undefined;
  const stopWatching = watchLoading(path, tracer);
  // Mocha calls a global fixture on its runner, once the files are loaded.
  exports.mochaGlobalSetup = function () {
    stopWatching();
    const hidden = applyOnly(this.suite);
    leaveOut(this, reports.leftOut());
    listen(this, path, hidden);
    if (tracer && this.isParallelMode()) reports.untraced("Mocha runs them in parallel");
    else if (tracer) follow(this, tracer);
  };
}

/** A test lasts until the next begins, since its `afterEach` hooks follow the event for its end. */
function follow(runner, tracer) {
  let running;
  const leave = () => {
    tracer.endTest(running);
    tracer.leaveTests();
  };
  runner.on("test", (test) => {
    tracer.endTest(running);
    if (test.file) tracer.switchFile(test.file);
    running = tracer.beginTest(test.file ?? "", test.titlePath());
  });
  runner.on("suite", (suite) => {
    leave();
    if (suite.file) tracer.switchFile(suite.file);
  });
  runner.on("suite end", leave);
  runner.on("hook", (hook) => /^"(before|after) all"/.test(hook.title) && leave());
  // A global tear-down, and a callback that a test has left behind, run after the last test.
  process.on("exit", () => tracer.endFile());
}

/** One `.only` hides the tests of every file, also when its own file is left out. Gives those. */
function applyOnly(suite) {
  if (!suite.hasOnly()) return [];
  const hidden = new Set();
  suite.eachTest((test) => hidden.add(test));
  suite.filterOnly();
  suite.eachTest((test) => hidden.delete(test));
  reports.filter(".only");
  return [...hidden];
}

// The files are loaded all the same, since one may set something up for all the others.
function leaveOut(runner, files) {
  for (const kind of ["suites", "tests"]) {
    runner.suite[kind] = runner.suite[kind].filter(({ file }) => !files.has(file));
  }
  const tests = new Map();
  runner.suite.eachTest((test) => tests.get(test.file)?.push(test) ?? tests.set(test.file, [test]));
  for (const [file, own] of tests) {
    for (const test of reports.testsToLeaveOut(file ?? "", own, (it) => it.titlePath())) test.pending = true;
  }
  if (files.size > 0 && runner.isParallelMode()) {
    const run = runner.run.bind(runner);
    runner.run = (done, options) =>
      run(done, { ...options, files: options.files.filter((file) => !files.has(file)) });
  }
}

function listen(runner, path, hidden) {
  const results = new Map();
  const retried = new Map();
  const note = (test, outcome, error) => {
    const titles = test.titlePath().filter(Boolean).map(reports.text);
    // A hook fails for its file, so that the failure ends when the file's tests run again.
    const isHook = test.type === "hook";
    const file = test.file ?? test.ctx?.currentTest?.file ?? test.parent?.file;
    const earlier = retried.get(JSON.stringify([file, titles]));
    if (results.get(test)?.outcome === "failed") return;
    results.set(test, {
      file,
      titles: isHook && file ? [] : titles,
      outcome,
      milliseconds: test.duration,
      error: outcome === "passed" ? earlier : error,
    });
  };
  runner.on("pass", (test) => note(test, "passed"));
  runner.on("pending", (test) => note(test, "skipped"));
  runner.on("fail", (test, error) => note(test, "failed", error));
  runner.on("retry", (test, error) => {
    retried.set(JSON.stringify([test.file, test.titlePath().filter(Boolean)]), error);
  });
  runner.on("end", () => {
    // What --grep or a failed hook has kept from running.
    const ran = new Set([...results.keys()].map((test) => test.retriedTest?.() ?? test));
    runner.suite.eachTest((test) => ran.has(test) || results.has(test) || note(test, "skipped"));
    hidden.forEach((test) => note(test, "skipped"));
    reports.write(path, [...results.values()]);
  });
}

/** Mocha prints the error of a file that does not load, and exits before any reporter starts. */
function watchLoading(path, tracer) {
  const { error: print } = console;
  const { Suite } = createRequire(realpathSync(process.argv[1]))("mocha");
  const { emit } = Suite.prototype;
  let file;
  Suite.prototype.emit = function (event, ...rest) {
    if (event === "pre-require") file = rest[1];
    if (event === "pre-require" && file) tracer?.switchFile(file);
    return emit.call(this, event, ...rest);
  };
  // It stays for good, since a test may compare it with what its file saw as it loaded.
  console.error = (...parts) => {
    const error = parts.find((part) => part instanceof Error) ?? { stack: parts.join(" ") };
    if (file) reports.write(path, [{ file, titles: [], outcome: "failed", error }]);
    print(...parts);
  };
  return () => {
    file = undefined;
    delete Suite.prototype.emit;
  };
}
