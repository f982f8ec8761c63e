/** The interpreter that the Python extension has selected. */

import { existsSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";

import * as vscode from "vscode";

/** The part of `@vscode/python-extension` that is used here. */
interface PythonApi {
  environments: {
    getActiveEnvironmentPath(resource?: vscode.Uri): { path: string };
    resolveEnvironment(path: { path: string }): Promise<{ executable: { uri?: vscode.Uri; sysPrefix: string } } | undefined>;
  };
}

/** The variables that activate it. With none, knockon looks for the project's own environment. */
export async function pythonEnvironment(root: vscode.Uri): Promise<Record<string, string>> {
  const api = await vscode.extensions.getExtension<PythonApi>("ms-python.python")?.activate();
  const selected = await api?.environments.resolveEnvironment(api.environments.getActiveEnvironmentPath(root));
  if (!selected?.executable.uri) return {};
  const { uri, sysPrefix: home } = selected.executable;
  const folders = [dirname(uri.fsPath), ...(process.platform === "win32" ? [join(home, "Scripts")] : [])];
  const PATH = [...folders, process.env.PATH].filter(Boolean).join(delimiter);
  if (existsSync(join(home, "pyvenv.cfg"))) return { PATH, VIRTUAL_ENV: home };
  if (existsSync(join(home, "conda-meta"))) return { PATH, CONDA_PREFIX: home, CONDA_DEFAULT_ENV: basename(home) };
  // A folder such as /usr/bin must not hide the user's other programs for nothing.
  const hasPytest = folders.some((folder) => ["pytest", "pytest.exe"].some((name) => existsSync(join(folder, name))));
  return hasPytest ? { PATH } : {};
}
