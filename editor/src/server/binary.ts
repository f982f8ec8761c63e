/** Which knockon to run. Nothing that a workspace holds takes part in the choice. */

import { access, chmod, constants, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";

import type { ExtensionContext } from "vscode";

import { ApiError } from "../api";
import { machineSetting } from "../settings";

export const BINARY_NAME = process.platform === "win32" ? "knockon.exe" : "knockon";

export async function findBinary(context: ExtensionContext): Promise<string> {
  const named = machineSetting("path");
  if (named) return namedBinary(named);

  const bundled = bundledBinary(context);
  if (await isFile(bundled)) {
    // A package that was made on Windows has lost the executable bit.
    if (!(await isProgram(bundled))) await chmod(bundled, 0o755);
    return bundled;
  }
  // A relative entry, such as ".", could lead into the workspace.
  for (const folder of (process.env.PATH ?? "").split(delimiter).filter(isAbsolute)) {
    const candidate = join(folder, BINARY_NAME);
    if (await isProgram(candidate)) return candidate;
  }
  throw new ApiError(
    "NO_BINARY",
    "this package holds no knockon binary, and there is none on PATH",
    "install the package for your platform, or name the binary in the setting knockon.path",
  );
}

export function bundledBinary(context: ExtensionContext): string {
  return join(context.extensionUri.fsPath, "bin", BINARY_NAME);
}

async function namedBinary(setting: string): Promise<string> {
  const path = setting.replace(/^~(?=[\\/])/, homedir);
  if (isAbsolute(path) && (await isProgram(path))) return path;
  const fault = isAbsolute(path) ? "an executable file" : "an absolute path";
  throw new ApiError("NO_BINARY", `the setting knockon.path is ${setting}, which is not ${fault}`, "correct it, or clear it");
}

export function isFile(path: string): Promise<boolean> {
  return stat(path).then((found) => found.isFile(), () => false);
}

async function isProgram(path: string): Promise<boolean> {
  return (await isFile(path)) && access(path, constants.X_OK).then(() => true, () => false);
}
