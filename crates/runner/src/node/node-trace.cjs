// Loaded by each process of `node --test`. In one that runs a test file, it traces the tests.
const { createHook } = require("node:async_hooks");
const { resolve } = require("node:path");
const { isMainThread } = require("node:worker_threads");

const reports = require("./reports.cjs");

// A process that a test starts inherits the options and the variables of this one.
if (isMainThread && process.env.NODE_TEST_CONTEXT && !process.env.KNOCKON_INSIDE_TEST && process.argv[1]) {
  process.env.KNOCKON_INSIDE_TEST = "1";
  const path = resolve(process.argv[1]);
  const tracer = reports.isTraced(path) && require("./trace.cjs").start();
  if (tracer) watch(path, tracer);
}

function watch(path, tracer) {
  tracer.beginFile(path);
  // Each test is an asynchronous resource. A hook of node:test would make it report an empty file otherwise.
  const hook = createHook({
    init(_id, type, _trigger, test) {
      if (type !== "Test") return;
      hook.disable();
      wrap(Object.getPrototypeOf(test));
    },
  }).enable();
  function wrap(prototype) {
    const { run, postRun } = prototype;
    const numbers = new WeakMap();
    prototype.run = function (...given) {
      // A group's `before` and `after` are hooks that run next to the tests.
      const isTest = Object.getPrototypeOf(this) === prototype && this.parent;
      if (isTest) numbers.set(this, tracer.beginTest(path, titlesOf(this)));
      else tracer.leaveTests();
      return run.apply(this, given);
    };
    // This starts the next test.
    prototype.postRun = function (...given) {
      tracer.endTest(numbers.get(this));
      return postRun.apply(this, given);
    };
  }
  // The project's own listeners may yet run code.
  const { emit } = process;
  process.emit = function (event, ...rest) {
    try {
      return emit.call(this, event, ...rest);
    } finally {
      if (event === "exit") tracer.endFile();
    }
  };
}

function titlesOf(test) {
  return test.parent ? [...titlesOf(test.parent), test.name] : [];
}
