// A Vitest setup file. The worker's state says which test or group is running, and when that changes.
import reports from "./reports.cjs";
import trace from "./trace.cjs";

const TRACER = Symbol.for("knockon.tracer");
const WATCHED = Symbol.for("knockon.watched");

/** Without isolation this module is evaluated once. But it is imported, and so awaited, for each file. */
export function then(resolve) {
  const state = globalThis.__vitest_worker__;
  if (state?.filepath) watch(state, state.filepath);
  resolve({});
}

function watch(state, path) {
  if (state[WATCHED]?.path === path && !state[WATCHED].hasEnded) return;
  if (reports.isTraced(path) && !(TRACER in process)) {
    Object.defineProperty(process, TRACER, { value: start(state.config) });
  }
  // From Vitest 5, a module has its source map in its text only for the sake of a debugger.
  if (process[TRACER] && state.config.inspector) state.config.inspector.openInMainProcess = true;
  const file = new FileWatcher(path, process[TRACER]);
  let { current } = state;
  const set = (task) => {
    // In Vitest 1, nothing is around a file.
    file.reach(task ?? current?.file ?? current);
    current = task;
  };
  Object.defineProperty(state, WATCHED, { value: file, configurable: true });
  Object.defineProperty(state, "current", { get: () => current, set, configurable: true, enumerable: true });
}

function start({ coverage }) {
  if (!coverage?.enabled || coverage.provider === "istanbul") return trace.start();
  // Earlier versions count V8's ranges as branches, so their report would change with the sum of several readings.
  const canShare = coverage.provider === "v8" && Number(process.env.KNOCKON_VITEST_MAJOR) >= 4;
  return canShare
    ? trace.start({ sharesCounters: true })
    : reports.untraced("Vitest's own coverage is on (to trace them, turn it off or use Vitest 4 or later)");
}

class FileWatcher {
  hasEnded = false;
  #hasBegun = false;
  #running = new Map();

  constructor(path, tracer) {
    this.path = path;
    this.tracer = tracer;
    tracer?.beginFile(path);
  }

  /** Called with each test and group as it starts, and with the one around it as it ends. */
  reach(task) {
    const file = task?.file ?? task;
    if (!file || this.hasEnded || (file.filepath ?? this.path) !== this.path) return;
    if (!this.#hasBegun && file.tasks?.length > 0) {
      this.#hasBegun = true;
      for (const test of reports.testsToLeaveOut(this.path, testsIn(file), titlesOf)) {
        // Only the result reaches the reporters.
        Object.assign(test, { mode: "skip", result: { state: "skip" } });
      }
    }
    const ended = [...this.#running].filter(([test]) => test.result?.duration !== undefined);
    for (const [test, number] of ended) {
      this.tracer.endTest(number);
      this.#running.delete(test);
    }
    if (!task.tasks) {
      if (this.tracer) this.#running.set(task, this.tracer.beginTest(this.path, titlesOf(task)));
    } else if (file.result?.duration !== undefined || (task === file && isIdle(file))) {
      this.hasEnded = true;
      this.tracer?.endFile();
    } else if (ended.length === 0) {
      this.tracer?.leaveTests();
    }
  }
}

// Vitest gives a file whose tests are all skipped no duration.
function isIdle(file) {
  return file.tasks.length > 0 && !["run", "queued"].includes(file.mode);
}

function testsIn(group) {
  return group.tasks.flatMap((task) => (task.tasks ? testsIn(task) : [task]));
}

function titlesOf(task) {
  return task && !task.filepath ? [...titlesOf(task.suite), task.name] : [];
}
