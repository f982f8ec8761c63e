// Loaded by each process in which Jest runs tests. Wraps jest-circus, which an option cannot do: any
// change to a project's configuration would empty Jest's cache of compiled files.
const Module = require("node:module");
const { getHeapStatistics } = require("node:v8");

const reports = require("./reports.cjs");
const { noteCompiledTexts } = require("./scripts.cjs");
const trace = require("./trace.cjs");

const CIRCUS = /[\\/]jest-circus[\\/](build[\\/])?runner\.js$/;
// The counters keep all that has run from being freed, and to start them anew walks the whole heap.
// So they are stopped only when it has grown by this share, or is half full.
const HEAP_GROWTH = 0.5;

if (reports.isTraced()) noteCompiledTexts();
const { _load: load } = Module;
let tracer, counters, heapAtStart;
Module._load = function (request, ...rest) {
  const loaded = load.call(this, request, ...rest);
  if (!CIRCUS.test(request)) return loaded;
  // Jest loads its runner anew for each test file, before the setup files.
  tracer ??= reports.isTraced() ? trace.start({ counters }) : undefined;
  heapAtStart ??= heapSize();
  return wrapped(loaded.default ?? loaded);
};

function wrapped(run) {
  return async (globalConfig, config, environment, runtime, path, ...rest) => {
    const usesV8 = globalConfig.collectCoverage && globalConfig.coverageProvider === "v8";
    if (usesV8) reports.untraced("V8's counters are in use for the command's own coverage");
    const own = !usesV8 && reports.isTraced(path) ? tracer : undefined;
    own?.beginFile(path);
    own?.inputs.watchVariables(environment.global.process);
    const handle = environment.handleTestEvent?.bind(environment);
    const listen = listener(path, own);
    environment.handleTestEvent = (event, state) => {
      listen(event, state);
      return handle?.(event, state);
    };
    try {
      return await run(globalConfig, config, environment, runtime, path, ...rest);
    } finally {
      own?.endFile();
      // To stop would reset the counters that Jest has yet to read.
      if (!usesV8) {
        counters = tracer?.counters;
        if (heapSize() > Math.min(heapAtStart * (1 + HEAP_GROWTH), getHeapStatistics().heap_size_limit / 2)) {
          tracer?.stop({ willRestart: true });
          counters = heapAtStart = undefined;
        }
        tracer = undefined;
      }
    }
  };
}

function heapSize() {
  return getHeapStatistics().used_heap_size;
}

function listener(path, tracer) {
  const running = new Map();
  return ({ name, test }, state) => {
    if (name === "run_start") {
      const tests = testsIn(state.rootDescribeBlock);
      // With `.only`, the others are skipped as it is.
      if (!state.hasFocusedTests) for (const it of reports.testsToLeaveOut(path, tests, titlesOf)) it.mode = "skip";
      // Before Jest 30, concurrent tests begin ahead of their turn, so all counts for the file.
      if (tests.some((it) => it.concurrent)) tracer = undefined;
    } else if (name === "test_start") {
      running.set(test, tracer?.beginTest(path, titlesOf(test)));
    } else if (["test_done", "test_skip", "test_todo"].includes(name)) {
      tracer?.endTest(running.get(test));
    } else if (name === "run_describe_start" || name === "run_describe_finish") {
      tracer?.leaveTests();
    }
  };
}

function testsIn(group) {
  return group.children.flatMap((child) => (child.children ? testsIn(child) : [child]));
}

function titlesOf(test) {
  return test.parent ? [...titlesOf(test.parent), test.name] : [];
}
