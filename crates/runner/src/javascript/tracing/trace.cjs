// Writes what one registry of modules runs to a log, cut into stretches at the borders of tests.
// Functions are bound now, because tests may replace them in their modules.
const { randomUUID } = require("node:crypto");
const { appendFileSync } = require("node:fs");
const { join } = require("node:path");
const { stringify } = JSON;

const { Counters } = require("./counters.cjs");
const inputs = require("./inputs.cjs");
const reports = require("./reports.cjs");
const { Scripts } = require("./scripts.cjs");

const BUFFER_SIZE = 1 << 20;

/**
 * `sharesCounters` is for a runner that takes V8's coverage in this thread for the user's report.
 * `counters` are those of an earlier tracer that was not stopped.
 */
exports.start = ({ sharesCounters = false, counters } = {}) => {
  if (process.env.NODE_V8_COVERAGE) {
    return reports.untraced("V8's counters are in use for the command's own coverage");
  }
  try {
    return new Tracer(sharesCounters, counters);
  } catch (error) {
    return reports.untraced(`V8's counters cannot be read: ${error.code ?? error.name}`);
  }
};

class Tracer {
  #path = join(__dirname, `${randomUUID()}.trace`);
  #buffer = "";
  #running = new Set();
  #count = 0;
  #file;
  #hasLeftTests = true;
  #hasFailed = false;

  constructor(sharesCounters, counters) {
    this.counters = counters ?? new Counters(sharesCounters);
    this.scripts = new Scripts(this.counters.session);
    this.inputs = inputs.watch();
    this.#write({ start: { isOptimized: !sharesCounters } });
  }

  /** What runs outside tests from now on is for this test file. */
  beginFile(path) {
    this.#file = path;
    this.#write({ file: path });
    this.#hasLeftTests = true;
  }

  /** The same, where the runner goes from one file to another without an end between them. */
  switchFile(path) {
    if (path === this.#file) return;
    this.#cut();
    this.beginFile(path);
  }

  /** A hook or a group's own code may run before the next test. */
  leaveTests() {
    this.#hasLeftTests = true;
  }

  /** Gives the test's number. */
  beginTest(file, titles) {
    // Each cut takes milliseconds, and between two tests of a group only the runner is at work.
    if (this.#hasLeftTests || this.#running.size > 0) this.#cut();
    this.#hasLeftTests = false;
    this.#write({ test: { file, titles: titles.map(reports.text) } });
    this.#running.add(this.#count);
    return this.#count++;
  }

  endTest(number) {
    if (this.#running.has(number)) this.#cut();
    this.#running.delete(number);
  }

  /** What has been written so far counts only with this. */
  endFile() {
    this.#cut();
    this.#running.clear();
    this.#guard(() => {
      for (const script of this.scripts.describeNew()) this.#write({ script });
      if (!this.#hasFailed) this.#write({ end: { packages: [...this.scripts.packages] } });
      this.#flush();
    });
  }

  stop({ willRestart = false } = {}) {
    if (willRestart) this.#guard(() => this.counters.dropCompiledScripts());
    this.#guard(() => this.counters.stop());
  }

  #cut() {
    this.#guard(() => {
      const ran = this.scripts.ofProject(this.counters.take());
      this.#write({ stretch: { tests: [...this.#running], ran, ...this.inputs.take() } });
      if (this.#buffer.length > BUFFER_SIZE) this.#flush();
    });
  }

  #write(entry) {
    this.#buffer += `${stringify(entry)}\n`;
  }

  #flush() {
    appendFileSync(this.#path, this.#buffer);
    this.#buffer = "";
  }

  // A fault in tracing costs the traces, and changes no outcome.
  #guard(work) {
    try {
      if (!this.#hasFailed) work();
    } catch (error) {
      this.#hasFailed = true;
      reports.untraced(`tracing failed: ${error.code ?? error.name}`);
    }
  }
}
