/** Splits a line that is too long for a budget into several, and loses no word of it. */
import type { Part } from "../injected/protocol.ts";
import { isItem, type Line } from "./line.ts";
import { costOf } from "./tokens.ts";

function pieces(text: string, length: number): string[] {
  const found: string[] = [];
  for (let start = 0; start < text.length; ) {
    let end = start + length;
    if (end < text.length) {
      const piece = text.slice(start, end);
      const blank = Math.max(piece.lastIndexOf(" "), piece.lastIndexOf("\n"));
      if (blank > length / 2) end = start + blank + 1;
      else if (/[\ud800-\udbff]$/.test(piece)) end--;
    }
    found.push(text.slice(start, end).trim());
    start = end;
  }
  return found.filter(Boolean);
}

function splitPart(part: Part, length: number): Part[] {
  if (!isItem(part)) return part ? pieces(part, length) : [part];
  const item = { ...part };
  let rest: string[] = [];
  for (const field of ["name", "value", "text", "hint", "url"] as const) {
    const [first, ...others] = pieces(item[field] ?? "", length);
    if (others.length > 0) item[field] = `${first}…`;
    rest = rest.concat(others);
  }
  return [item, ...rest];
}

export function splitLine(line: Line, maxTokens: number): Line[] {
  if (costOf(line) <= maxTokens) return [line];
  const lines: Line[] = [];
  let parts: Part[] = [];
  let cost = 0;
  for (const part of line.parts) {
    // How many of this part's characters fit, going by what they cost on average.
    const length = JSON.stringify(part).length;
    const fitting = Math.max(Math.floor((length * maxTokens) / costOf({ ...line, parts: [part] })), 16);
    for (const piece of splitPart(part, fitting)) {
      const added = costOf({ ...line, depth: 0, parts: [piece] }) - 1;
      if (parts.length > 0 && cost + added > maxTokens) {
        lines.push({ ...line, parts });
        parts = [];
        cost = 0;
      }
      parts.push(piece);
      cost += added;
    }
  }
  lines.push({ ...line, parts });
  return lines;
}

/** A long line cut down to its beginning. */
export function beginningOf(line: Line, tokens: number): Line {
  const [first = line, second] = splitLine(line, tokens);
  return second ? { ...line, parts: [...first.parts, "…"] } : line;
}
