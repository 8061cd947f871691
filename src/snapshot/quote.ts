/** Makes text from a page safe to show: it cannot end its quotes, its line or its label, or pass for a ref. */

const LABEL = "untrusted-web-content";

/** Controls, line separators, and characters that hide or reorder text. */
const INVISIBLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu;
const FORGED_LABEL = /<(?=[\s/\p{Cf}]{0,20}untrusted)/giu;
const FORGED_REF = /\[(?=(?:ref=)?e\d+\])/g;

/** Text with none of these is changed neither by JSON nor by the three patterns above. */
const NEEDS_CARE = /[^ -~]|["\\<[]/;

const escaped = (character: string): string =>
  character
    .split("")
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .join("");

/** For text that should be JSON already, though a page may have had a hand in it. */
export const inert = (json: string): string =>
  json.replace(INVISIBLE, escaped).replace(FORGED_LABEL, escaped).replace(FORGED_REF, escaped);

export const quote = (text: string): string =>
  NEEDS_CARE.test(text) ? inert(JSON.stringify(text.toWellFormed())) : `"${text}"`;

/** At most `length` characters, cut between whole ones. */
export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** A URL or another single word, which needs no quotes. */
export const bare = (text: string, length = 300): string =>
  quote(clip(text, length)).slice(1, -1).replaceAll(" ", "%20");

/** The lines of another server's answer, which keep their refs, but lose a label of their own and cannot close ours. */
export const foreignLines = (text: string): string[] =>
  text
    .toWellFormed()
    .split(/\r?\n/)
    .filter((line) => line !== `<${LABEL}>` && line !== `</${LABEL}>`)
    .map((line) => line.replace(INVISIBLE, escaped).replace(FORGED_LABEL, escaped));

export const labelled = (lines: readonly string[]): string => `<${LABEL}>\n${lines.join("\n")}\n</${LABEL}>`;
