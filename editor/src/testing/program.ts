/** Starts the commands that run tests, which the server never does. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

import type { CancellationToken } from "vscode";

import { ApiError, type Host } from "../host";
import { pythonEnvironment } from "../python";
import { fieldsOf } from "../server/child";

export interface Listener {
  /** What the tests and knockon print for people. */
  onOutput(text: string): void;
  /** Each line of JSON, as soon as it is whole. */
  onLine?(line: string): void;
}

/** Gives the answer's fields, or throws the error that it holds. Cancelling acts as Ctrl-C. */
export async function runKnockon(
  host: Host,
  words: string[],
  token: CancellationToken,
  listener: Listener,
): Promise<Record<string, unknown>> {
  const env = { ...process.env, ...(await pythonEnvironment(host.root)) };
  const binary = await host.binary();
  if (token.isCancellationRequested) return {};
  const child = spawn(binary, ["--root", ".", "--json", ...words], {
    cwd: host.root.fsPath,
    env,
    stdio: ["ignore", "pipe", "pipe"],
    windowsHide: true,
  });
  const lines: string[] = [];
  createInterface(child.stdout).on("line", (line) => (listener.onLine ? listener.onLine(line) : lines.push(line)));
  child.stderr.setEncoding("utf8").on("data", (text: string) => listener.onOutput(text));
  const interrupt = () => child.kill("SIGINT");
  const cancellation = token.onCancellationRequested(interrupt);
  process.once("exit", interrupt);
  try {
    await once(child, "close");
  } finally {
    cancellation.dispose();
    process.off("exit", interrupt);
  }
  const answer = fieldsOf(lines.join("\n"));
  const fault = faultIn(answer);
  if (fault) throw fault;
  return answer;
}

/** The error of a command, or of one of its runs. */
export function faultIn(answer: Record<string, unknown>): ApiError | undefined {
  const runs = (answer.runs ?? []) as { error?: Record<string, unknown> }[];
  const fault = [answer, ...runs.map((run) => run.error)].find((it) => typeof it?.code === "string");
  return fault && new ApiError(String(fault.code), String(fault.error), String(fault.help ?? ""));
}
