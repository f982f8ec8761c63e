// The words of a message that may name a target. Nothing here looks at the workspace.

export interface Mention {
  word: string;
  /**
   * `path`: meant as one, so it must be found. `name`: counts if it is found, and may be code or
   * prose. `hint`: a plain word where a target could stand, which is never more than a reason to ask.
   */
  kind: "path" | "name" | "hint";
}

const NO_NAME =
  /^(this|that|the|an?|its|their|my|our|current|active|open|whole|entire|each|every|one|and|or|of|for|in|to|with|as|is|it|please|named|called)$/i;
/** Prose that has the form of a path. */
const PROSE = /^((and|either)\/or|[A-Z]+(\/[A-Z]+)+|[\d/]+|(Node|Next|Nuxt|Vue|React|Express|D3)\.js)$/;
const FOLDER = /^(sub)?(folder|directory|dir)$|^(folders|directories)$/i;
const UNIT = /^(file|module|package|crate)s?$/i;
const LEADS_TO_TARGET = /^(of|for|in|on|about|under|summari[sz]e|describe|explain|document|review|analy[sz]e)$/i;
/** These say what to write far more often than what to read. */
const KIND_OF_DOCUMENT = /^(tests?|docs?|examples?|summary|overview|plan)$/;
/** "New to this project" and "its role in the whole project" give a setting, and no target. */
const WORKSPACE =
  /(?<!\b(in|to|into|within|from) (the |this |my |our )?)\b(whole|entire|this) (workspace|project|repo|repository|codebase)\b/i;
const REFUSAL = /\b(not|no|never|without|except|instead|rather|skip|ignore|dont)\b|n['’]t\b/i;
/** The slash of a closing tag makes no path. */
const MARKUP = /<([a-z]\w*)>([^<]*)<\/\1>/gi;

export function mentionsIn(message: string): Mention[] {
  const tokens = [...message.replace(MARKUP, "$2").matchAll(/`([^`\n]+)`|"([^"\n]+)"|\S+/g)].map((match) => {
    const quoted = match[1] ?? match[2];
    const bare = match[0].replace(/^[(<*'"`‘“]+/, "").replace(/(['’]s)?[)>*'"`’”,.;:!?]*$/, "");
    return { text: quoted ?? bare, isQuoted: quoted !== undefined, endsClause: /[,.;:!?]$/.test(match[0]) };
  });
  return tokens.flatMap(({ text, isQuoted, endsClause }, at): Mention[] => {
    const word = (isQuoted ? text : text.replace(/^[#@](file:|folder:)?/, ""))
      .replace(/(::.*|:\d+([:-]\d+)?|#L\d+(-L?\d+)?)$/, "")
      .replaceAll("\\", "/");
    if (word.length > 1000 || word.includes("://") || !/[^./\s]/.test(word)) return [];
    const before = tokens.slice(Math.max(at - 3, 0), at).map((it) => (it.endsClause ? "" : it.text));
    const after = endsClause ? "" : (tokens[at + 1]?.text ?? "");
    const kind = kindOf(word, isQuoted, /^[#@]/.test(text), before.reverse(), after);
    return kind ? [{ word, kind }] : [];
  });
}

/** `before` has the nearest word first. */
function kindOf(
  word: string,
  isQuoted: boolean,
  isTagged: boolean,
  [last = "", earlier = ""]: string[],
  after: string,
): Mention["kind"] | undefined {
  if (PROSE.test(word)) return "name";
  if (word.includes("/") || (isTagged && !word.includes("."))) return "path";
  if (!isQuoted && (NO_NAME.test(word) || LEADS_TO_TARGET.test(word))) return undefined;
  const followsFolder = FOLDER.test(last) && !/^(this|that|current|each|every)$/i.test(earlier);
  const isCalled = /^(named|called)$/i.test(last) && (FOLDER.test(earlier) || UNIT.test(earlier));
  if (FOLDER.test(after) || followsFolder || isCalled) return "path";
  if (isQuoted || word.includes(".")) return "name";
  const lead = /^(the|my|our)$/i.test(last) ? earlier : last;
  return LEADS_TO_TARGET.test(lead) || UNIT.test(after) || UNIT.test(last) ? "hint" : undefined;
}

/** In lower case, each word that could be a file's or a folder's name. */
export function plainWordsIn(message: string): string[] {
  const words = message.toLowerCase().match(/[\p{L}\d_-]+/gu) ?? [];
  return words.filter((it) => !NO_NAME.test(it) && !LEADS_TO_TARGET.test(it) && !KIND_OF_DOCUMENT.test(it));
}

/** `unclear`: as in "not the whole project", "this project's parser" or "summarize bills for this project". */
export function workspaceIn(message: string): "target" | "unclear" | undefined {
  const phrase = WORKSPACE.exec(message);
  if (!phrase) return undefined;
  const before = message.slice(0, phrase.index);
  const isOwner = /^['’]s/.test(message.slice(phrase.index + phrase[0].length));
  if (isOwner || REFUSAL.test(before)) return "unclear";
  if (!/^this/i.test(phrase[0])) return "target";
  const lead = before.trim().split(/\s+/).at(-1) ?? "";
  const isObject = lead === "" || LEADS_TO_TARGET.test(lead);
  return isObject && mentionsIn(before).length === 0 ? "target" : "unclear";
}

/** Whether a slip of the fingers, or the wrong case, could make one name of the other. */
export function isNear(one: string, other: string): boolean {
  const shorter = Math.min(one.length, other.length);
  const slips = shorter >= 8 ? 2 : Number(shorter >= 3);
  return isWithin(one.toLowerCase(), other.toLowerCase(), slips);
}

function isWithin(one: string, other: string, slips: number): boolean {
  if (one === other) return true;
  if (slips === 0 || Math.abs(one.length - other.length) > slips) return false;
  let at = 0;
  while (one[at] === other[at]) at += 1;
  const restIsWithin = (left: number, right: number) =>
    isWithin(one.slice(at + left), other.slice(at + right), slips - 1);
  const isSwap = one[at] === other[at + 1] && one[at + 1] === other[at];
  return restIsWithin(1, 1) || restIsWithin(1, 0) || restIsWithin(0, 1) || (isSwap && restIsWithin(2, 2));
}
