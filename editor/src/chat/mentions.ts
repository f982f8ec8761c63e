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

export function mentionsIn(message: string): Mention[] {
  const tokens = [...message.matchAll(/`([^`\n]+)`|"([^"\n]+)"|\S+/g)].map((match) => {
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
