// V8's counters of the functions and blocks that ran. Each reading resets them, for every reader.
const inspector = require("node:inspector");
const { setFlagsFromString } = require("node:v8");

const TAKE = "Profiler.takePreciseCoverage";
const { post } = inspector.Session.prototype;

class Session {
  #session = new inspector.Session();

  constructor() {
    this.#session.connect();
  }

  /** In one thread, the answer comes before the call returns. */
  ask(method, parameters) {
    let answer, failure;
    post.call(this.#session, method, parameters, (...ended) => ([failure, answer] = ended));
    if (failure) throw failure;
    return answer;
  }

  /** Gives a function that ends it. */
  listen(event, listener) {
    const withParameters = ({ params }) => listener(params);
    this.#session.on(event, withParameters);
    return () => this.#session.off(event, withParameters);
  }

  close() {
    this.#session.disconnect();
  }
}

exports.Counters = class Counters {
  session = new Session();
  #owed;

  constructor(isShared) {
    // After a reset, V8 leaves out a function that has only run optimized and without a branch.
    // Unless it is inlined, such a function shows by the many calls that had it optimized.
    const version = parseFloat(process.versions.v8);
    const flags = isShared
      ? ["--max-optimized-bytecode-size=0", version >= 11 && "--no-maglev"]
      : ["--no-turbo-inlining", version >= 11 && "--no-maglev-inlining", version >= 12.4 && "--no-profile-guided-optimization"];
    flags.filter(Boolean).forEach((flag) => setFlagsFromString(flag));
    this.session.ask("Profiler.enable");
    if (isShared) this.#share();
    else this.session.ask("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  }

  take() {
    const { result } = this.session.ask(TAKE);
    this.#owed?.add(result);
    return result;
  }

  /** A script that V8 has cached would count only whole functions after a restart. */
  dropCompiledScripts() {
    this.session.ask("Debugger.enable");
    this.session.ask("Debugger.disable");
  }

  stop() {
    this.session.close();
  }

  /** The other reader gets the sum of all readings since its last. */
  #share() {
    this.#owed = new Sum();
    const { prototype } = require("node:inspector/promises").Session;
    const { post: original } = prototype;
    const owed = this.#owed;
    prototype.post = async function (method, ...rest) {
      const answer = await original.call(this, method, ...rest);
      return method === TAKE ? { ...answer, result: owed.add(answer.result).take() } : answer;
    };
  }
};

class Sum {
  #scripts = new Map();

  add(scripts) {
    for (const { scriptId, url, functions } of scripts) {
      if (!url.startsWith("file:") || url.includes("/node_modules/")) continue;
      if (!this.#scripts.has(scriptId)) this.#scripts.set(scriptId, { url, known: new Map() });
      const { known } = this.#scripts.get(scriptId);
      for (const { functionName, isBlockCoverage, ranges } of functions) {
        const { startOffset, endOffset, count } = ranges[0];
        const key = `${startOffset} ${endOffset} ${functionName}`;
        if (!known.has(key)) known.set(key, { functionName, whole: { ...ranges[0], count: 0 }, steps: new Map() });
        const own = known.get(key);
        own.isBlockCoverage ||= isBlockCoverage;
        own.whole.count += count;
        addSteps(own.steps, ranges);
      }
    }
    return this;
  }

  take() {
    const scripts = [...this.#scripts].map(([scriptId, { url, known }]) => {
      const functions = [...known.values()].map(({ functionName, isBlockCoverage, whole, steps }) => {
        return { functionName, isBlockCoverage, ranges: [whole, ...blocks(whole, steps)] };
      });
      const byPlace = ({ ranges: [a] }, { ranges: [b] }) => a.startOffset - b.startOffset || b.endOffset - a.endOffset;
      return { scriptId, url, functions: functions.sort(byPlace) };
    });
    this.#scripts.clear();
    return scripts;
  }
}

/** Notes by how much the count of nested ranges rises or falls at each offset, from the function's own. */
function addSteps(steps, [whole, ...nested]) {
  const open = [whole];
  for (const range of nested) {
    while (open.length > 1 && open.at(-1).endOffset <= range.startOffset) open.pop();
    const step = range.count - open.at(-1).count;
    steps.set(range.startOffset, (steps.get(range.startOffset) ?? 0) + step);
    steps.set(range.endOffset, (steps.get(range.endOffset) ?? 0) - step);
    open.push(range);
  }
}

function* blocks(whole, steps) {
  let [startOffset, count] = [whole.startOffset, whole.count];
  for (const [offset, step] of [...steps].filter(([, step]) => step !== 0).sort(([a], [b]) => a - b)) {
    if (count !== whole.count) yield { startOffset, endOffset: offset, count };
    [startOffset, count] = [offset, count + step];
  }
}
