// What a generation came to. Plain data, so that it can be sent to a webview.

export interface Reply {
  summary: string;
  /** The paths of the documents written. */
  artifacts: string[];
  filesUsed: string[];
  filesLeftOut: { path: string; reason: string }[];
  notes: string[];
  problems: Problem[];
  cancelled: boolean;
}

export interface Problem {
  message: string;
  help: string;
  remedy?: Remedy;
}

export type Remedy = keyof typeof REMEDIES;

export const REMEDIES = {
  key: { title: "Set API key", command: "knockon.setApiKey", arguments: [] },
  settings: {
    title: "Open settings",
    command: "workbench.action.openSettings",
    arguments: ["@id:knockon.provider,knockon.modelEndpoint,artifacts.gemini.model"],
  },
  log: { title: "Show log", command: "knockon.showLog", arguments: [] },
};

export function reply(parts: Partial<Reply>): Reply {
  return {
    summary: "",
    artifacts: [],
    filesUsed: [],
    filesLeftOut: [],
    notes: [],
    problems: [],
    cancelled: false,
    ...parts,
  };
}

/** A path as people read it. */
export function named(path: string): string {
  return path === "." ? "the workspace" : path;
}

export function listed(paths: readonly string[], most = 3): string {
  return some(paths.map(named), most);
}

/** The first few of a list, for a place with little room. */
export function some(items: readonly string[], most: number, separator = ", "): string {
  const more = items.length > most ? [`and ${items.length - most} more`] : [];
  return [...items.slice(0, most), ...more].join(separator);
}
