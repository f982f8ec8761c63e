import { lineNumbers } from "../../api/lineSets";
import { count } from "../../components/figures";
import { type Check, place, type Tone, warning } from "./check";

export interface Answer {
  question: string;
  figure: string;
  detail: string;
  tone: Tone;
}

export function answers(check: Check): Answer[] {
  return [
    { question: "Affected", ...affected(check) },
    { question: "Tests to run", ...tests(check) },
    { question: "Untested lines", ...untested(check) },
    { question: "Likeliest cause", ...cause(check) },
  ];
}

type Finding = Omit<Answer, "question">;

function affected(check: Check): Finding {
  const figure = count(check.affected_total, "file");
  return { figure, detail: `by ${count(check.changed.length, "changed file")}`, tone: "neutral" };
}

function tests(check: Check): Finding {
  const noSuite = warning(check, "no_suite");
  if (noSuite) return { figure: "No suite", detail: noSuite.message, tone: "warn" };
  const suites = check.tests.suites.filter((suite) => suite.selected > 0);
  const steps = check.tests.selected.filter((test) => test.is_step).length;
  if (suites.length === 0 && steps === 0) {
    return { figure: "None", detail: "no test depends on what changed", tone: "neutral" };
  }
  // Only per-test coverage tells single tests apart, so the suites differ in what they count.
  const share = (noun: string, single: boolean) => {
    const own = suites.filter((suite) => (suite.basis === "coverage") === single);
    const sum = (key: "selected" | "total") => own.reduce((all, suite) => all + suite[key], 0);
    return own.length ? [`${sum("selected").toLocaleString("en")} of ${count(sum("total"), noun)}`] : [];
  };
  const figure = [...share("test", true), ...share("file", false), ...(steps ? [count(steps, "step")] : [])].join(", ");
  const states = new Set(check.tests.selected.map((test) => test.state));
  const waiting = [
    states.has("failed") && "failed",
    states.has("not_run") && "not run",
    states.has("skipped") && "skipped",
  ].filter(Boolean);
  if (waiting.length === 0) return { figure, detail: "all passed", tone: "good" };
  const isUntried = states.size === 1 && states.has("not_run");
  const detail = isUntried ? "not run on the current code" : `some ${waiting.join(", some ")}`;
  // In red, the figure would read as the number that failed.
  return { figure, detail, tone: states.has("failed") ? "neutral" : "warn" };
}

function untested(check: Check): Finding {
  if (!check.coverage) {
    return { figure: "Not measured", detail: "no coverage is recorded", tone: "warn" };
  }
  const { covered, total, files } = check.coverage;
  const unlisted = warning(check, "unlisted_lines");
  if (total === 0) {
    return unlisted
      ? { figure: "Not measured", detail: "the coverage lists no changed line", tone: "warn" }
      : { figure: "None", detail: "no line that tests could run has changed", tone: "neutral" };
  }
  const sum = (key: "uncovered_lines" | "stale_lines") =>
    files.reduce((all, file) => all + lineNumbers(file[key]).length, 0);
  const [uncovered, stale] = [sum("uncovered_lines"), sum("stale_lines")];
  const unmeasured = total - covered - uncovered - stale;
  const parts = [
    `${covered} tested`,
    stale > 0 && `${stale} edited since the last run`,
    unmeasured > 0 && `${unmeasured} not measured`,
    unlisted && "others left out by the coverage",
  ];
  const detail = parts.filter(Boolean).join(", ");
  if (uncovered > 0) return { figure: `${uncovered} of ${count(total, "line")}`, detail, tone: "bad" };
  if (covered < total || unlisted) return { figure: "Not measured", detail, tone: "warn" };
  return { figure: "None", detail, tone: "good" };
}

function cause(check: Check): Finding {
  const [suspect] = check.suspects;
  const isFailing = check.failures.some((failure) => !failure.stale);
  if (check.failures.length > 0 && !isFailing) {
    return { figure: "Run again", detail: "a test failed before the latest edits", tone: "warn" };
  }
  if (!isFailing) return { figure: "None", detail: "no failure is recorded", tone: "neutral" };
  if (!suspect) return { figure: "Not found", detail: "no changed line is suspect", tone: "warn" };
  const detail = suspect.function ? `${suspect.function}() in ${suspect.path}` : suspect.path;
  return { figure: place(suspect).replace(/.*\//, ""), detail, tone: "bad" };
}
