// A reporter for `node --test`. Node's JUnit reporter drops a test that fails after its subtests.
import { EventEmitter } from "node:events";
import { basename, resolve } from "node:path";
import { fileURLToPath } from "node:url";

import reports from "./reports.cjs";

// Each reporter listens to one stream, and Node warns of three. The tests have processes of their own.
EventEmitter.defaultMaxListeners *= 2;

export default async function* knockon(events) {
  const path = reports.begin("node");
  const tests = [];
  // The tests that have started and not ended, outermost first.
  const open = [];
  for await (const { type, data } of events) {
    if (type === "test:start") {
      open.length = data.nesting;
      open.push(data);
    } else if (type === "test:pass" || type === "test:fail") {
      tests.push(...described([...open.slice(0, data.nesting), data], type === "test:fail"));
    }
  }
  reports.write(path, tests);
  yield "";
}

function described(nested, hasFailed) {
  const { name, skip, todo, details } = nested.at(-1);
  const { error } = details;
  if (details.type === "suite" && (!hasFailed || error?.failureType === "subtestsFailed")) return [];
  // A subtest's own file is the one that declares it, which may be a helper.
  const place = nested[0]?.file ?? name;
  const file = resolve(place.startsWith("file:") ? fileURLToPath(place) : place);
  // A file stands for itself if it has no test, or fails outside them.
  const isFile = nested.length === 1 && basename(name) === basename(file) && resolve(name) === file;
  const isSkipped = [skip, todo].some((mark) => mark !== undefined && mark !== false);
  const outcome = isSkipped ? "skipped" : hasFailed ? "failed" : "passed";
  if (isFile && !hasFailed) return [{ file, titles: ["(top level)"], outcome }];
  return [
    {
      file,
      titles: isFile ? [] : nested.map((test) => reports.text(test?.name)),
      outcome,
      milliseconds: details.duration_ms,
      error: outcome === "failed" ? (error?.cause ?? error) : undefined,
    },
  ];
}
