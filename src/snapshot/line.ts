import { type Item, isItem, type Part } from "../injected/protocol.ts";

/** One line of a snapshot. The ids of its items belong to `document`. */
export interface Line {
  readonly depth: number;
  readonly parts: readonly Part[];
  readonly document: number;
}

/** Gives the ref of an id, and mints one on first use. */
export type RefOf = (document: number, id: number) => string;

export { isItem };

export const itemsOf = (line: Line): Item[] => line.parts.filter(isItem);

export const hasRef = (line: Line): boolean => line.parts.some((part) => isItem(part) && part.id !== undefined);

export const roleOf = ({ parts: [first] }: Line): string => (isItem(first) ? first.role : "text");

/** The words of a part, as a person would read them. */
export const wordsOf = (part: Part): string =>
  isItem(part) ? [part.name, part.value, part.text, part.hint].filter(Boolean).join(" ") : part || "";

export const textOf = (line: Line): string => line.parts.map(wordsOf).filter(Boolean).join(" ");

/** For each line, the index of the line that holds it, or -1. */
export function parentsOf(lines: readonly Line[]): Int32Array {
  const parents = new Int32Array(lines.length);
  lines.forEach(({ depth }, index) => {
    let parent = index - 1;
    while (parent >= 0 && (lines[parent] as Line).depth >= depth) parent = parents[parent] as number;
    parents[index] = parent;
  });
  return parents;
}

/** The lines that make a line understood: those that hold it, and the first row of its table. */
export function contextOf(index: number, lines: readonly Line[], parents: Int32Array): number[] {
  const context: number[] = [];
  for (let child = index, parent = parents[index] ?? -1; parent >= 0; child = parent, parent = parents[parent] ?? -1) {
    const header = lines[parent + 1] as Line;
    if (child !== parent + 1 && roleOf(lines[child] as Line) === "row" && roleOf(header) === "row")
      context.push(parent + 1);
    context.push(parent);
  }
  return context.reverse();
}

/** The lines that say what a control is for: the first words of its list entry, or else those on either side of it. */
export function leadOf(index: number, lines: readonly Line[], parents: Int32Array): number[] {
  const parent = parents[index] ?? -1;
  const isWords = (at: number): boolean => /^(text|heading|link)$/.test(roleOf(lines[at] as Line));
  if (roleOf(lines[index] as Line) === "row" || isWords(index)) return [];
  const inEntry = parent >= 0 && /^(listitem|article|clickable)$/.test(roleOf(lines[parent] as Line));
  const sides = inEntry ? [[parent + 1, parent + 2, parent + 3]] : [[index - 1, index - 2], [index + 1]];
  return sides.flatMap((side) => side.find((at) => parents[at] === parent && isWords(at)) ?? []);
}
