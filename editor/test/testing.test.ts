import assert from "node:assert/strict";
import { test } from "node:test";

import { lineOf, partsOf } from "../src/testing/names";
import { testOptions } from "../src/testing/runs";
import { compare } from "../src/unsaved";

test("an id falls into its groups, and parameters stay whole", () => {
  const labels = (file: string, names: string) => partsOf(file, file + names).map((it) => it.label);
  assert.deepEqual(labels("a.py", "::TestA::test_b[x::y > z]"), ["TestA", "test_b", "[x::y > z]"]);
  assert.deepEqual(labels("a.test.ts", "::cart > adds [1]"), ["cart", "adds [1]"]);
  assert.deepEqual(labels("a.py", ""), []);
  assert.deepEqual(partsOf("a.py", "a.py::test_b[1]").map((it) => it.id), ["a.py::test_b", "a.py::test_b[1]"]);
});

test("a test is found at its declaration, after that of its class", () => {
  const lines = ["def test_ab():", "def test_a():", "class TestB:", "  def test_a(self):", "it('adds (1)', f)"];
  assert.deepEqual([lineOf(lines, "test_a", 0), lineOf(lines, "test_a", 2), lineOf(lines, "adds (1)", 0)], [1, 3, 4]);
  assert.equal(lineOf(lines, "[x", 0), undefined);
  assert.equal(lineOf(["class A:", "  def test_a(self):", "def test_a():"], "test_a", 0), 2);
  assert.equal(lineOf(["require('path')", "describe.skip('path', f)"], "path", 0), 1);
});

test("too many tests give way to their files", () => {
  assert.deepEqual(testOptions(["a.py::b", "-c.py"]), ["--test=a.py::b", "--test=-c.py"]);
  assert.deepEqual(testOptions(Array.from({ length: 5000 }, (_, at) => `a.py::b${at}`)), ["--test=a.py"]);
});

test("saved lines follow unsaved edits", () => {
  const shown = (text: string) => compare("\uFEFFa\r\nb\r\nc\r\nd", text).map((it) => (it.isKept ? it.line : -it.line));
  assert.deepEqual(shown("a\nb\nc\nd"), [1, 2, 3, 4]);
  assert.deepEqual(shown("x\ny\na\nb\nc\nd"), [3, 4, 5, 6]);
  assert.deepEqual(shown("a\nB\nd"), [1, 2, -3, 3]);
  assert.deepEqual(shown("c\nd"), [-1, -1, 1, 2]);
});
