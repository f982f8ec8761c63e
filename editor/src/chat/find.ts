// What a word of a message stands for in the workspace.

import { posix } from "node:path";
import * as vscode from "vscode";
import { kindOf } from "../artifacts/open";
import { some } from "../artifacts/reply";
import type { Host } from "../host";
import { type Mention, isNear } from "./mentions";

/** A path, or a doubt with the paths that may be meant. Nothing for an ordinary word. */
export type Finding = { path: string } | { doubt: string; candidates: string[] } | undefined;

const FILE_NAME = /\w\.(py|pyi|[cm]?[jt]sx?|rs|go|vue|svelte|md|toml|ya?ml|txt|html|s?css|sql|sh)$/;

/** Looks up the words of one message. */
export class Finder {
  private known?: Promise<string[]>;

  /** Of several paths that end alike, one that is `chosen` is meant, or else the `active` one. */
  constructor(
    private readonly host: Host,
    private readonly chosen: string[],
    private readonly active?: string,
  ) {}

  async find({ word, kind }: Mention): Promise<Finding> {
    const missing = `${word} is not in the workspace`;
    const isAbsolute = /^([a-z]:)?\//i.test(word);
    const normal = isAbsolute ? this.host.pathOf(vscode.Uri.file(word)) : posix.normalize(word);
    const path = normal?.replace(/\/$/, "");
    if (path === undefined || path.split("/")[0] === "..") return { doubt: missing, candidates: [] };
    if (kind !== "hint") {
      const found = await this.endingIn(path, isAbsolute);
      if (found.length > 1) return { doubt: `${word} could be ${some(found, 3, " or ")}`, candidates: found };
      if (found[0] !== undefined) return { path: found[0] };
    }
    const candidates = await this.resembling(path);
    if (kind === "path" || (FILE_NAME.test(word) && !/^[A-Z]\w*\.js$/.test(word))) {
      return { doubt: missing, candidates };
    }
    if (candidates.length === 0) return undefined;
    return { doubt: `${word} may mean ${some(candidates, 3, " or ")}`, candidates };
  }

  /** The folders and source files that each word is the name of, without an extension. */
  async withNames(words: string[]): Promise<Map<string, string[]>> {
    const wanted = new Set(words);
    const found = new Map<string, string[]>();
    for (const path of await this.paths()) {
      const name = posix.parse(path).name.toLowerCase();
      if (!wanted.has(name)) continue;
      if (!found.has(name)) found.set(name, []);
      found.get(name)?.push(path);
    }
    return found;
  }

  private async endingIn(path: string, isWhole: boolean): Promise<string[]> {
    const endsSo = (it: string) => it === path || (!isWhole && it.endsWith(`/${path}`));
    if (this.chosen.some(endsSo)) return this.chosen.filter(endsSo);
    if (await kindOf(this.host, path)) return [path];
    if (this.active !== undefined && endsSo(this.active)) return [this.active];
    return (await this.paths()).filter(endsSo);
  }

  /** Those whose last name is near, with or without its extension. The same name comes first. */
  private async resembling(path: string): Promise<string[]> {
    const name = posix.basename(path);
    const namesOf = (it: string) => [posix.basename(it), posix.parse(it).name];
    const near = (await this.paths()).filter((it) => namesOf(it).some((own) => isNear(own, name)));
    const same = near.filter((it) => namesOf(it).includes(name));
    return same.length > 0 ? same : near;
  }

  /** The folders that hold source, then the source files. */
  private paths(): Promise<string[]> {
    return (this.known ??= this.host.ask("search_files", { query: "." }).then(({ matches }) => {
      const folders = new Set<string>();
      for (const file of matches) {
        for (let it = posix.dirname(file); it !== "."; it = posix.dirname(it)) folders.add(it);
      }
      return [...folders, ...matches];
    }));
  }
}
