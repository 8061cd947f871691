/** Finds the lines that changed between two readings of a page. */
import { diffArrays } from "diff";
import { hasRef, itemsOf, type Line, roleOf, textOf } from "./line.ts";

export interface Difference {
  /** New and changed lines, in order. */
  changed: Line[];
  /** Lines that went with nothing in their place. */
  removed: Line[];
  /** For a line that means little alone, the nearest before it that says something of its own. */
  leads: Map<Line, Line>;
}

const MAX_EDITS = 600;
const MOST = 0.6;
const FEW_LINES = 12;
const NEAR = 20;
const MAX_LEAD_DISTANCE = 5;

const keys = new WeakMap<Line, string>();

function keyOf(line: Line): string {
  const key = keys.get(line) ?? line.document + JSON.stringify(line.parts);
  keys.set(line, key);
  return key;
}

const same = (a: Line, b: Line): boolean => a === b || keyOf(a) === keyOf(b);
const idsOf = (line: Line): string[] => itemsOf(line).flatMap(({ id }) => (id ? `${line.document}:${id}` : []));

const wordsIn = (line: Line): string[] => textOf(line).match(/[\p{L}\p{N}]+/gu) ?? [];

/** Of the lines with no ref that went, those that the new ones have taken the place of: the most alike. */
function reworded(removed: readonly Line[], added: readonly Line[]): Set<Line> {
  const fresh = added.filter((line) => !hasRef(line));
  const words = new Set(fresh.flatMap(wordsIn));
  const likeness = (line: Line): number => wordsIn(line).filter((word) => words.has(word)).length;
  const ranked = removed.filter((line) => !hasRef(line)).map((line) => ({ line, likeness: likeness(line) }));
  ranked.sort((a, b) => b.likeness - a.likeness);
  return new Set(ranked.slice(0, fresh.length).map(({ line }) => line));
}

/** Whether a line near the one at `index` says the same, as on a page of cards. */
function hasTwin(lines: readonly Line[], index: number): boolean {
  const text = textOf(lines[index] as Line);
  return lines.slice(Math.max(index - NEAR, 0), index + NEAR).filter((line) => textOf(line) === text).length > 1;
}

function leadAt(lines: readonly Line[], index: number): Line | undefined {
  for (let at = index - 1; at >= Math.max(index - MAX_LEAD_DISTANCE, 0); at--) {
    const text = textOf(lines[at] as Line);
    if (/\p{L}/u.test(text) && !hasTwin(lines, at)) return lines[at];
  }
  return undefined;
}

/** Undefined when most of the page changed, so that a fresh snapshot says it better. */
export function diffLines(before: readonly Line[], after: readonly Line[]): Difference | undefined {
  const edits = diffArrays(before as Line[], after as Line[], { comparator: same, maxEditLength: MAX_EDITS });
  if (!edits) return undefined;
  const added = edits.flatMap((edit) => (edit.added ? edit.value : []));
  const present = new Set(added.flatMap(idsOf));
  const arrived = added.map(keyOf);
  const gone = new Set(edits.flatMap((edit) => (edit.removed ? edit.value.map(keyOf) : [])));
  const changed: Line[] = [];
  const removed: Line[] = [];
  let [was, is] = [0, 0];
  const hasMoved = (line: Line): boolean => {
    const at = arrived.indexOf(keyOf(line));
    if (at >= 0) arrived.splice(at, 1);
    return at >= 0;
  };
  const leads = new Map<Line, Line>();
  const addLead = (line: Line, lead = leadAt(after, is)): void => {
    if (lead && !changed.includes(lead)) leads.set(line, lead);
  };
  edits.forEach((edit, at) => {
    const [first] = edit.value as [Line];
    if (edit.added) {
      // A bare number, one of many alike, or a line that only moved, means little without one before it.
      const isOneOfMany = (): boolean => hasTwin(after, is) || (!!edits[at - 1]?.removed && hasTwin(before, was - 1));
      const vague = !hasRef(first) && (!/\p{L}/u.test(textOf(first)) || isOneOfMany());
      // The options of a `select` follow its own line.
      if (roleOf(first) === "option" && !hasRef(first)) addLead(first, after[is - 1]);
      else if (vague || gone.has(keyOf(first))) addLead(first);
      changed.push(...edit.value);
    } else if (edit.removed) {
      if (!hasRef(first) && hasTwin(before, was)) addLead(first);
      const next = edits[at + 1];
      const left = edit.value.filter((line) => !hasMoved(line));
      const replaced = reworded(left, next?.added ? next.value.filter((line) => !gone.has(keyOf(line))) : []);
      removed.push(...left.filter((line) => !replaced.has(line) && !idsOf(line).some((id) => present.has(id))));
    }
    if (!edit.added) was += edit.count;
    if (!edit.removed) is += edit.count;
  });
  const kept = edits.reduce((sum, edit) => sum + (edit.added || edit.removed ? 0 : edit.count), 0);
  const longest = Math.max(before.length, after.length);
  const mostlyNew = after.length - kept > after.length * MOST && after.length > FEW_LINES;
  const mostlyGone = before.length - kept > before.length * MOST && longest > FEW_LINES && kept < FEW_LINES;
  return mostlyNew || mostlyGone || (kept === 0 && longest > 3) ? undefined : { changed, removed, leads };
}
