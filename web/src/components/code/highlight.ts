import { normalizeTokens, Prism } from "prism-react-renderer";

export interface Piece {
  text: string;
  kind?: Kind;
}

type Kind = "keyword" | "string" | "comment" | "number" | "function";

const KINDS: Partial<Record<string, Kind>> = {
  keyword: "keyword",
  boolean: "keyword",
  tag: "keyword",
  key: "keyword",
  string: "string",
  char: "string",
  regex: "string",
  "attr-value": "string",
  comment: "comment",
  number: "number",
  function: "function",
  "class-name": "function",
  decorator: "function",
  "attr-name": "function",
};

/** The extensions that Prism does not know by name. */
const GRAMMARS = new Map(
  Object.entries({
    pyi: "py",
    js: "jsx",
    mjs: "js",
    cjs: "js",
    mts: "ts",
    cts: "ts",
    rs: "rust",
    h: "cpp",
    cc: "cpp",
    hpp: "cpp",
    java: "clike",
    cs: "clike",
    vue: "markup",
    svelte: "markup",
  }),
);

// Prism's patterns backtrack, so minified or huge text would freeze the page.
const MAX_CHARACTERS = 400_000;
const MAX_LINE_CHARACTERS = 2_000;

/** The coloured pieces of each line. Lines are read together, as a string may span several. */
export function highlight(path: string, lines: string[]): Piece[][] {
  const extension = path.slice(path.lastIndexOf(".") + 1).toLowerCase();
  const grammar: unknown = Prism.languages[GRAMMARS.get(extension) ?? extension];
  const isPlain = (line: string) => line.length > MAX_LINE_CHARACTERS || /[\r\n]/.test(line);
  const text = lines.map((line) => (isPlain(line) ? "" : line)).join("\n");
  const tokens =
    grammar && typeof grammar === "object" && text.length <= MAX_CHARACTERS
      ? normalizeTokens(Prism.tokenize(text, grammar))
      : [];
  return lines.map((line, index) => {
    const found = line === "" || isPlain(line) ? undefined : tokens[index];
    if (!found) return [{ text: line }];
    return found.map(({ content, types }) => ({
      text: content,
      kind: types.reduce<Kind | undefined>((outer, type) => KINDS[type] ?? outer, undefined),
    }));
  });
}
