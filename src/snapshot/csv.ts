/** Writes a table's rows as CSV. */
import { CELL_BREAK, type Part } from "../injected/protocol.ts";
import { isItem, type Line, roleOf } from "./line.ts";

const NUMBER = /^[-+]?[\d,.]+%?$/;
const FORMULA = /^\s*[=+\-@＝＋－＠]|^[\t\r]/;
/** Without it, Excel does not read the file as UTF-8. */
const BYTE_ORDER_MARK = "\ufeff";

export function csvField(text: string): string {
  const inert = FORMULA.test(text) && !NUMBER.test(text) ? `'${text}` : text;
  // Some spreadsheets split at semicolons and tabs too.
  return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

function wordsInCell(part: Part): string {
  if (!isItem(part)) return part || "";
  if (/^(option|row|table|cell)$/.test(part.role)) return "";
  if (/^(checkbox|radio|switch)$/.test(part.role))
    return part.states?.includes("checked") ? (part.role === "radio" && part.name) || "checked" : "";
  return part.value ?? part.text ?? (/box$/.test(part.role) ? "" : (part.name ?? ""));
}

export function tableRows(lines: readonly Line[]): string[][] {
  return lines
    .filter((line) => roleOf(line) === "row")
    .map(({ parts }) => {
      const cells: string[][] = [[]];
      for (const part of parts) {
        if (part === CELL_BREAK) cells.push([]);
        else cells.at(-1)?.push(wordsInCell(part));
      }
      return cells.map((words) => words.filter(Boolean).join(" "));
    });
}

export function toCsv(rows: readonly string[][]): string {
  const width = rows.reduce((most, row) => Math.max(most, row.length), 0);
  const records = rows.map((row) => Array.from({ length: width }, (_, column) => csvField(row[column] ?? "")).join());
  return `${BYTE_ORDER_MARK}${records.join("\r\n")}\r\n`.toWellFormed();
}
