/** The part of the editor's API that the tests reach. `editor` is the user's side of it. */

import { posix } from "node:path";
import { pathToFileURL } from "node:url";

export class Disposable {
  constructor(readonly dispose: () => unknown) {}
}

export class EventEmitter<T> {
  private listeners = new Set<(value: T) => unknown>();
  event = (listener: (value: T) => unknown) => {
    this.listeners.add(listener);
    return new Disposable(() => this.listeners.delete(listener));
  };
  fire(value: T) {
    [...this.listeners].forEach((listener) => listener(value));
  }
  dispose() {
    this.listeners.clear();
  }
}

export class Uri {
  constructor(
    readonly scheme: string,
    readonly path: string,
    private readonly text = `${scheme}:${path}`,
  ) {}
  static file(path: string) {
    return new Uri("file", path, pathToFileURL(path).href);
  }
  static parse(text: string) {
    const url = new URL(text);
    return new Uri(url.protocol.slice(0, -1), decodeURIComponent(url.pathname), text);
  }
  static joinPath(base: Uri, ...parts: string[]) {
    return Uri.file(posix.join(base.path, ...parts));
  }
  get fsPath() {
    return this.path;
  }
  with({ fragment }: { fragment: string }) {
    return new Uri(this.scheme, this.path, `${this.text}#${fragment}`);
  }
  toString() {
    return this.text;
  }
}

export class ThemeIcon {
  static File = new ThemeIcon("file");
  static Folder = new ThemeIcon("folder");
  constructor(
    readonly id: string,
    readonly color?: ThemeColor,
  ) {}
}
export class ThemeColor {
  constructor(readonly id: string) {}
}
export class TreeItem {
  constructor(
    readonly label: unknown,
    readonly collapsibleState = 0,
  ) {}
}
export class McpStdioServerDefinition {
  constructor(
    readonly label: string,
    readonly command: string,
    readonly args: string[],
    readonly env: object,
    readonly version: string,
  ) {}
}
export class MarkdownString {
  value = "";
  appendText(text: string) {
    this.value += text;
    return this;
  }
  appendMarkdown = this.appendText;
}
/** Stands for the API's plain values, and keeps what it was made from. */
class Value {
  readonly parts: unknown[];
  constructor(...parts: unknown[]) {
    this.parts = parts;
  }
}
export { Value as Diagnostic, Value as DiagnosticRelatedInformation, Value as Location, Value as Range };
export { Value as CodeAction, Value as Hover, Value as Position, Value as ProcessExecution, Value as Task };
export { Value as TestMessage, Value as TestRunRequest };
export class CancellationTokenSource {
  cancel() {}
}
export const CodeActionKind = { QuickFix: "quickfix" };
export const TestRunProfileKind = { Run: 1 };
export const FileType = { File: 1, Directory: 2 };
export const TaskScope = { Workspace: 2 };
export const TaskGroup = { Test: "test" };
export const TaskPanelKind = { Dedicated: 2 };
export const TreeItemCollapsibleState = { None: 0, Collapsed: 1, Expanded: 2 };
export const StatusBarAlignment = { Left: 1, Right: 2 };
export const ProgressLocation = { Window: 10, Notification: 15 };
export const ViewColumn = { Active: -1, Beside: -2, One: 1, Two: 2 };
export const DiagnosticSeverity = { Error: 0, Warning: 1, Information: 2, Hint: 3 };
export const OverviewRulerLane = { Left: 1, Center: 2, Right: 4 };
export const DecorationRangeBehavior = { OpenOpen: 0, ClosedClosed: 1 };

const configurationChanged = new EventEmitter<object>();
const trustGranted = new EventEmitter<void>();
const secretsChanged = new EventEmitter<object>();
const never = () => new Disposable(() => {});
const widget = () => ({ show() {}, hide() {}, clear() {}, set() {}, dispose() {}, onDidChangeVisibility: never });

export const editor = {
  settings: { user: {}, workspace: {} } as Record<"user" | "workspace", Record<string, unknown>>,
  commands: new Map<string, (...values: unknown[]) => unknown>(),
  /** Views by id: a tree's data provider, or a webview's provider. */
  views: new Map<string, unknown>(),
  messages: [] as { text: string; buttons: string[] }[],
  log: [] as string[],
  opened: [] as string[],
  /** Picks a message's button, or fills an input box. */
  answer: (() => undefined) as (text: string, buttons: string[]) => string | undefined,

  set(level: "user" | "workspace", key: string, value: unknown) {
    editor.settings[level][key] = value;
    configurationChanged.fire({ affectsConfiguration: (name: string) => `${key}.`.startsWith(`${name}.`) });
  },
  trust() {
    workspace.isTrusted = true;
    trustGranted.fire();
  },
  /** A fresh window on these folders. Gives the extension's context. */
  open(folders: Uri[], storage: string) {
    Object.assign(editor, { settings: { user: {}, workspace: {} }, messages: [], log: [], opened: [], answer: () => undefined });
    Object.assign(workspace, { isTrusted: true, workspaceFolders: folders.map((uri) => ({ uri, name: posix.basename(uri.path) })) });
    env.appName = "Code";
    const secrets = new Map<string, string>();
    return {
      subscriptions: [] as { dispose(): unknown }[],
      extensionUri: Uri.file(`${storage}/extension`),
      extension: { packageJSON: { version: "1.2.3" } },
      globalStorageUri: Uri.file(`${storage}/global`),
      globalState: memento(),
      workspaceState: memento(),
      secrets: {
        get: async (key: string) => secrets.get(key),
        store: async (key: string, value: string) => void (secrets.set(key, value), secretsChanged.fire({ key })),
        delete: async (key: string) => void (secrets.delete(key), secretsChanged.fire({ key })),
        onDidChange: secretsChanged.event,
      },
    };
  },
};

function memento() {
  const values = new Map<string, unknown>();
  return {
    get: (key: string, fallback?: unknown) => values.get(key) ?? fallback,
    update: async (key: string, value: unknown) => void values.set(key, value),
  };
}

async function message(text: string, ...rest: unknown[]) {
  const buttons = rest.filter((item) => typeof item === "string");
  editor.messages.push({ text, buttons });
  return editor.answer(text, buttons);
}

function addView(id: string, provider: unknown) {
  editor.views.set(id, provider);
  return widget();
}

export const window = {
  state: { focused: true },
  onDidChangeWindowState: never,
  activeTextEditor: undefined as unknown,
  visibleTextEditors: [] as unknown[],
  tabGroups: { activeTabGroup: { activeTab: undefined as unknown }, onDidChangeTabs: never, onDidChangeTabGroups: never },
  showErrorMessage: message,
  showWarningMessage: message,
  showInformationMessage: message,
  showInputBox: async ({ title }: { title: string }) => editor.answer(title, []),
  showTextDocument: async (uri: Uri) => void editor.opened.push(uri.toString()),
  withProgress: (_: unknown, work: (...values: unknown[]) => unknown) => work({ report() {} }, { onCancellationRequested: never }),
  createOutputChannel() {
    const write = (...parts: unknown[]) => void editor.log.push(parts.join(" "));
    return { ...widget(), trace: write, debug: write, info: write, warn: write, error: write };
  },
  createStatusBarItem: widget,
  createTextEditorDecorationType: widget,
  createTreeView: (id: string, options: { treeDataProvider: unknown }) => addView(id, options.treeDataProvider),
  registerTreeDataProvider: addView,
  registerWebviewViewProvider: addView,
  onDidChangeActiveTextEditor: never,
  onDidChangeVisibleTextEditors: never,
};

export const workspace = {
  isTrusted: true,
  workspaceFolders: [] as { uri: Uri; name: string }[],
  textDocuments: [] as unknown[],
  // It knows nothing of scopes, so a workspace's value gets through unless the extension stops it.
  getConfiguration(section?: string) {
    const inspect = (key: string) => {
      const name = section ? `${section}.${key}` : key;
      return { globalValue: editor.settings.user[name], workspaceValue: editor.settings.workspace[name] };
    };
    return { inspect, get: (key: string, fallback?: unknown) => inspect(key).workspaceValue ?? inspect(key).globalValue ?? fallback };
  },
  onDidChangeConfiguration: configurationChanged.event,
  onDidGrantWorkspaceTrust: trustGranted.event,
  registerTextDocumentContentProvider: never,
  onDidChangeTextDocument: never,
  onDidSaveTextDocument: never,
  onDidOpenTextDocument: never,
  onDidCloseTextDocument: never,
};

export const commands = {
  registerCommand(id: string, run: (...values: unknown[]) => unknown) {
    editor.commands.set(id, run);
    return new Disposable(() => editor.commands.delete(id));
  },
  executeCommand: async (id: string, ...values: unknown[]) => editor.commands.get(id)?.(...values),
};

export const env = {
  appName: "Code",
  asExternalUri: async (uri: Uri) => uri,
  openExternal: async (uri: Uri) => editor.opened.push(uri.toString()) > 0,
};

export const languages = { createDiagnosticCollection: widget, registerCodeActionsProvider: never, registerHoverProvider: never };
export const extensions = { getExtension: () => undefined };
// The Test Explorer is tried in the real editor.
export const tests = { createTestController: () => ({ ...widget(), createRunProfile: () => ({}) }) };
export const tasks = { onDidEndTaskProcess: never, onDidEndTask: never, taskExecutions: [] };

// Empty, as in an editor without these APIs. A test that wants one adds it.
export const chat: Record<string, unknown> = {};
export const lm: Record<string, unknown> = {};
