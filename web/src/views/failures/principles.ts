import type { Schema } from "../../api/operations";

/** An answer names only the next step. A test holds this list to `knockon failures debug`. */
export const PRINCIPLES: Schema<"Principle">[] = [
  {
    number: 1,
    name: "Understand the system",
    guidance:
      "Read the test and the code that it reaches before you edit either. Write down what the test expects, and how the code is meant to deliver it.",
  },
  {
    number: 2,
    name: "Make it fail",
    guidance:
      "Run the test alone, more than once. If it fails only sometimes or only beside others, vary the order, seed and clock until it fails at will. Write down the command and how often it failed.",
  },
  {
    number: 3,
    name: "Quit thinking and look",
    guidance:
      "Get the real values at the failing line, from the locals, a print or a debugger. Write down what you saw, apart from what you suppose.",
  },
  {
    number: 4,
    name: "Divide and conquer",
    guidance:
      "Test a point halfway between where the data is right and where it is wrong, or halve the changes since the last pass. Repeat, and write down the smallest part that still holds the fault.",
  },
  {
    number: 5,
    name: "Change one thing at a time",
    guidance:
      "Make one edit and run the test. If it did not help, undo it before the next. Write down each edit with its result.",
  },
  {
    number: 6,
    name: "Keep an audit trail",
    guidance:
      "Read the notes so far. Add what you tried, in order, with what came of it and what it rules out, so that someone else could carry on from here.",
  },
  {
    number: 7,
    name: "Check the plug",
    guidance:
      "Test what you have taken for granted: that the edited file is the one that runs, and that versions, settings, fixtures and caches are what you think. Write down what you checked.",
  },
  {
    number: 8,
    name: "Get a fresh view",
    guidance:
      "Give the symptoms, without your theory, to another person or agent, or read the documentation of the library concerned. Write down any other explanation that fits the facts.",
  },
  {
    number: 9,
    name: "If you didn't fix it, it ain't fixed",
    guidance:
      "Undo the fix and see the test fail, then restore it and record a passing run. Run the other tests that the fix affects. Write down the cause, and why the fix removes it.",
  },
];
