import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { test, type TestContext } from "node:test";
import { setImmediate as turn } from "node:timers/promises";

import * as change from "../src/change";
import { coalesce } from "../src/change/coalesce";
import { findings } from "../src/change/findings";
import { marksOf } from "../src/change/marks";
import { summarize } from "../src/change/summary";
import { commands, editor, EventEmitter, window } from "./fake-vscode";
import { BINARY, message, openWindow } from "./window";

const NO_MARKS = { uncovered: [], stale: [], unmeasured: [] };

/** A committed project with one test file, and reports that the test writes. */
function project(t: TestContext) {
  const { root, write, context, host: open } = openWindow(t);
  const run = (program: string, ...words: string[]) => execFileSync(program, words, { cwd: root, stdio: "pipe" });
  write(".gitignore", "junit.xml\nlcov.info\n");
  write("pytest.ini", "[pytest]\n");
  write("test_cart.py", "import cart\ndef test_a(): pass\ndef test_b(): pass\n");
  run("git", "add", ".");
  run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message", "Start");
  const host = open();
  const overview = () => host.ask("get_change_overview", {});
  return {
    root,
    write,
    host,
    context,
    overview,
    async summary(unsaved = 0) {
      const { tone, text } = summarize({ overview: await overview() }, unsaved);
      return `${tone}: ${text}`;
    },
    measure: (...hits: number[]) => write("lcov.info", `SF:cart.py\n${hits.map((n, at) => `DA:${at + 1},${n}\n`).join("")}end_of_record\n`),
    record(outcome = "") {
      const cases = ["test_a", "test_b"].map((name) => `<testcase classname="test_cart" name="${name}">${outcome}</testcase>`);
      write("junit.xml", `<testsuites><testsuite name="pytest">${cases.join("")}</testsuite></testsuites>`);
      run(BINARY, "failures", "import", "junit.xml");
    },
  };
}

test("the summary is good only when the tests passed and ran every changed line", async (t) => {
  const { root, write, overview, summary, measure, record } = project(t);
  assert.equal(await summary(), "good: no changes");
  assert.equal(await summary(2), "doubt: 2 unsaved files");

  const cart = write("cart.py", "total = 2\na = 1\nb = 2\nc = 3\n");
  assert.equal(await summary(), "doubt: tests not run, no coverage recorded");
  record("<skipped/>");
  assert.equal(await summary(), "doubt: tests skipped, no coverage recorded");
  record();
  assert.equal(await summary(), "doubt: no coverage recorded");

  measure(0, 1, 0, 0);
  assert.equal(await summary(), "doubt: 3 untested lines");
  assert.deepEqual(marksOf(await overview(), "cart.py"), { ...NO_MARKS, uncovered: [[1, 1], [3, 4]] });
  assert.deepEqual(marksOf(await overview(), "app.py"), NO_MARKS);
  measure(1, 1, 1, 1);
  assert.equal(await summary(), "good: tests pass");

  write("extra.py", "x = 1\ny = 2\n");
  assert.match(await summary(), /^doubt: .*2 lines not measured$/);
  assert.deepEqual(marksOf(await overview(), "extra.py"), { ...NO_MARKS, unmeasured: [[1, 2]] });
  rmSync(join(root, "extra.py"));

  const later = new Date(Date.now() + 60_000);
  utimesSync(cart, later, later);
  assert.match(await summary(), /^doubt: .*4 lines not measured$/);
  assert.deepEqual(marksOf(await overview(), "cart.py"), { ...NO_MARKS, stale: [[1, 4]] });

  assert.deepEqual(summarize({ fault: "no git" }, 0), { tone: "doubt", text: "no answer", details: ["no git"] });
});

test("failures with one cause share a suspect, and fade after an edit", async (t) => {
  const { write, overview, summary, record } = project(t);
  write("cart.py", "total = 1\nrate = 1 / 0\n");
  record('<failure message="ZeroDivisionError: by zero&#10;more">cart.py:2: in f\nE   ZeroDivisionError: by zero</failure>');
  assert.match(await summary(), /^bad: 2 failing tests/);
  const found = findings(await overview());
  assert.deepEqual(
    found.map(({ kind, path, line, stale, related }) => [kind, path, line, stale, related.length]),
    [["failure", "cart.py", 2, false, 1], ["failure", "cart.py", 2, false, 1], ["suspect", "cart.py", 2, false, 2]],
  );
  assert.match(found[0].message, /^test_cart\.py::test_[ab] failed: ZeroDivisionError: by zero$/);
  assert.match(found[2].message, /^Most likely broke 2 tests: ./);

  write("cart.py", "total = 1\nrate = 1 / 10\n");
  assert.deepEqual(findings(await overview()).map((it) => it.stale), [true, true, true]);
  write("cart.py", "total = 1\n");
  assert.equal(await summary(), "doubt: tests not run");
  assert.equal(summarize({ overview: { ...(await overview()), verdict: "pass" } }, 0).text, "2 earlier failures");
});

function statusBar(t: TestContext) {
  const item = { ...window.createStatusBarItem(), text: "", tooltip: { value: "" } };
  t.mock.method(window, "createStatusBarItem", () => item);
  return item;
}

test("a tick never rests on an answer from before the last change, or from a server that has gone", async (t) => {
  const { host, context, overview } = project(t);
  const clean = await overview();
  const item = statusBar(t);
  const [changed, stateChanged, asked] = [new EventEmitter<void>(), new EventEmitter<void>(), []];
  const slow = {
    root: host.root,
    state: host.state,
    onDidChange: changed.event,
    onDidChangeState: stateChanged.event,
    ask: () => new Promise((resolve) => asked.push(resolve)),
  };
  const answer = async () => (asked.shift()(clean), await turn(), item.text);
  change.register(context, slow);
  assert.equal(await answer(), "$(pass) knockon: no changes");
  changed.fire();
  assert.equal(item.text, "$(question) knockon: checking");
  changed.fire();
  assert.equal(await answer(), "$(question) knockon: checking");
  assert.equal(await answer(), "$(pass) knockon: no changes");
  changed.fire();
  slow.state = { kind: "starting" };
  stateChanged.fire();
  assert.equal(await answer(), "$(question) knockon: no answer");
});

test("a fault's words make no link, in the hover or in a notification", async (t) => {
  const { host, context } = openWindow(t);
  const item = statusBar(t);
  editor.set("user", "knockon.path", "/[a](command:b) <command:c> https://example.com\n    *d*");
  change.register(context, host());
  await message(/not an executable file/);
  const [words] = item.tooltip.value.split("\n\n");
  assert.match(words, /example/);
  assert.match(words.replace(/\\./g, ""), /^[\w ]+\n\w[\w ]*$/);
  editor.messages.length = 0;
  await commands.executeCommand("knockon.runAffected");
  const { text, buttons } = await message(/not an executable file/);
  assert.doesNotMatch(text, /\]\(/);
  assert.equal(buttons[0], "Open Settings");
});

test("calls during a run bring exactly one more", async () => {
  const runs: (() => void)[] = [];
  const refresh = coalesce(() => new Promise((done) => runs.push(done)));
  for (let call = 0; call < 5; call += 1) refresh();
  assert.equal(runs.length, 1);
  runs[0]();
  await turn();
  runs[1]();
  await turn();
  assert.equal(runs.length, 2);
  refresh();
  assert.equal(runs.length, 3);
});
