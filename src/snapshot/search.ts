/** Searches and filters the lines of a snapshot. */
import { runInNewContext } from "node:vm";
import { PortholeError } from "../base/errors.ts";
import { CELL_BREAK } from "../injected/protocol.ts";
import { hasRef, isItem, type Line, leadOf, parentsOf, roleOf, textOf, wordsOf } from "./line.ts";
import { splitLine } from "./split.ts";

const REGEX_LIMIT_MS = 1_000;
const LEAD_TOKENS = 30;
const STRUCTURE = /^(img|row|listitem|cell|article|list|figure)$/;

/** Where a snapshot breaks text into parts is arbitrary, so white space is ignored, and so is letter case. */
const fold = (text: string): string => text.normalize("NFKC").replace(/\s+/g, "").replace(/[‘’]/g, "'").toLowerCase();

/** The options of a closed `select` are in a snapshot, but not on the page. */
const isShown = (line: Line, at: number, lines: readonly Line[]): boolean =>
  roleOf(line) !== "option" || hasRef(line) || roleOf(lines[at - 1] ?? line) !== "combobox";

/** The numbers of two cells or lines do not run together, unless `wanted` has numbers side by side itself. */
function searchable(lines: readonly Line[], wanted: string): string {
  const words = lines.map(({ parts }) => parts.map((part) => (part === CELL_BREAK ? "\0" : wordsOf(part))).join(""));
  return fold(words.join("\0")).replace(/\d\s+\d/.test(wanted) ? /\0/g : /(?<![\d\0])\0+|(?<=\d)\0+(?![\d\0])/g, "");
}

export const containsText = (lines: readonly Line[], text: string): boolean =>
  searchable(lines.filter(isShown), text).includes(fold(text));

export function findText(lines: readonly Line[], text: string): number[] {
  const wanted = fold(text);
  const folded = lines.map((line) => searchable([line], text));
  const found = folded.flatMap((each, index) => (each.includes(wanted) ? index : []));
  if (found.length > 0) return found;
  // The text may run over the end of a line.
  return folded.flatMap((each, index) => {
    const next = folded[index + 1] ?? "";
    const at = (each + next).indexOf(wanted);
    const runsOver = at >= 0 && at < each.length && containsText(lines.slice(index, index + 2), text);
    return runsOver ? [index, index + 1] : [];
  });
}

/** `source` is a pattern, or `/pattern/flags`. */
export function findPattern(lines: readonly Line[], source: string): number[] {
  const [, body = source, flags = ""] = /^\/(.*)\/([imsu]*)$/s.exec(source) ?? [];
  try {
    const context = { texts: lines.map(textOf), pattern: new RegExp(body, flags) };
    // The time limit stops a pattern that backtracks without end.
    return [
      ...runInNewContext("texts.flatMap((text, index) => pattern.test(text) ? index : [])", context, {
        timeout: REGEX_LIMIT_MS,
      }),
    ];
  } catch (cause) {
    const problem = cause instanceof SyntaxError ? cause.message : "It takes too long on this page";
    throw new PortholeError("argument", `regex: ${problem}. Use a simpler one, or text.`, { cause });
  }
}

function controlsIn(line: Line): Line | undefined {
  const controls = line.parts.filter((part) => isItem(part) && (!STRUCTURE.test(part.role) || part.states));
  if (controls.length === 0 || (!hasRef(line) && roleOf(line) !== "option")) return undefined;
  // A row's text tells its buttons apart.
  return roleOf(line) === "row" || roleOf(line) === "heading" ? line : { ...line, parts: controls };
}

/** Keeps what can be acted on, with the landmarks, headings and words that tell controls of one name apart. */
export function controlsOnly(lines: readonly Line[]): (line: Line) => Line | undefined {
  const counts = new Map<string, number>();
  const names = lines.map((line) => (hasRef(line) ? textOf(line) : ""));
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  const parents = parentsOf(lines);
  const repeats = (name: string): boolean => name !== "" && counts.get(name) !== 1;
  const leads = new Set(
    names.flatMap((name, at) => (repeats(name) ? leadOf(at, lines, parents) : [])).map((at) => lines[at]),
  );
  return (line) => controlsIn(line) ?? (leads.has(line) ? splitLine(line, LEAD_TOKENS)[0] : undefined);
}
