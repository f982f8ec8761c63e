/** One run of `knockon serve`. */

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

import { ApiError } from "../api";
import type { Address } from "./client";

export interface Launch {
  binary: string;
  root: string;
  port: number | undefined;
  environment: Record<string, string>;
}

export interface Child {
  /** Rejects with `ApiError` if the server ends or stays silent instead. */
  address: Promise<Address>;
  /** Says how it ended. */
  ended: Promise<string>;
  stop(): Promise<void>;
}

const START_MS = 30_000;
// The editor gives an extension five seconds to deactivate.
const STOP_MS = 2000;
const CHECK_BINARY = "check that the setting knockon.path names knockon, built for this machine, or clear it";

export function startChild({ binary, root, port, environment }: Launch, log: (line: string) => void): Child {
  const args = ["--root", root, "--json", "serve", "--until-stdin-closes"];
  if (port !== undefined) args.push(`--port=${port}`);
  const child = spawn(binary, args, { env: { ...process.env, ...environment }, windowsHide: true });
  if (child.pid) log(`started ${binary} as process ${child.pid}`);
  createInterface(child.stderr).on("line", log);

  const ended = new Promise<string>((resolve) => {
    child.on("error", (error) => resolve(error.message));
    child.on("exit", (status, signal) => resolve(signal ?? `exit status ${status}`));
  });
  // Stdout holds the token, so it is never logged.
  const firstLine = new Promise<string>((resolve, reject) => {
    const fail = (what: string) => reject(new ApiError("SERVER_FAILED", `${binary} ${what}`, CHECK_BINARY));
    const timer = setTimeout(fail, START_MS, `gave no address in ${START_MS / 1000} seconds`);
    void ended.then(() => clearTimeout(timer));
    createInterface(child.stdout)
      .once("line", (line) => {
        clearTimeout(timer);
        resolve(line);
      })
      .once("close", () => void ended.then((how) => fail(`did not start (${how})`)));
  });

  return {
    address: firstLine.then((line) => addressIn(line, binary)),
    ended,
    async stop() {
      child.stdin.destroy();
      const timer = setTimeout(() => child.kill("SIGKILL"), STOP_MS);
      await ended;
      clearTimeout(timer);
    },
  };
}

function addressIn(line: string, binary: string): Address {
  const { url, token, code, error, help } = fieldsOf(line);
  if (typeof url === "string" && typeof token === "string") return { url, token };
  if (typeof code !== "string") throw new ApiError("SERVER_FAILED", `${binary} does not answer as knockon`, CHECK_BINARY);
  // The server's advice for a port names its flag.
  const advice = code.startsWith("PORT_") ? "choose another in the setting knockon.port, or 0 for any" : String(help);
  throw new ApiError(code, String(error), advice);
}

/** The fields of a JSON object; none for any other text. */
export function fieldsOf(line: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(line) };
  } catch {
    return {};
  }
}
