/** Writes tables: a row on one line where it fits, and each cell in its column. */
import { attr, squash, tagOf } from "../dom.ts";
import { CELL_BREAK, type Part } from "../protocol.ts";
import { writeContainer } from "./containers.ts";
import { isItem, type Line, textOf } from "./lines.ts";
import { statesOf } from "./states.ts";
import { addStates, type Pen, type Visit } from "./visit.ts";

const MAX_LINES_IN_CELL = 12;
const MAX_SPAN = 100;

function span(cell: Element, axis: "col" | "row"): number {
  const stated = attr(cell, `${axis}span`) ?? attr(cell, `aria-${axis}span`);
  if (stated === null) return 1;
  if (stated === "0" && axis === "row") return Number.MAX_SAFE_INTEGER;
  return Math.min(Math.max(Number.parseInt(stated, 10) || 1, 1), axis === "col" ? MAX_SPAN : Number.MAX_SAFE_INTEGER);
}

/** Whether a table only arranges the page, as opposed to holding data. */
function isLayoutTable(table: Element): boolean {
  if (tagOf(table) !== "table" || attr(table, "role")) return false;
  const { rows, caption, tHead } = table as HTMLTableElement;
  if (caption || tHead || rows[0]?.querySelector(":scope > th")) return false;
  return !rows[1] || table.querySelector("table") !== null;
}

class Grid {
  /** For each column, how many more rows a cell from above covers. */
  private readonly covered: number[] = [];
  private cells: Line[][] = [];
  private group: Element | null = null;
  /** Rows depend on one another, so none can be read alone. */
  hasRowSpans = false;

  constructor(readonly layout: boolean) {}

  /** A span ends with its group of rows. */
  beginRow({ parentElement }: Element): void {
    if (parentElement !== this.group && parentElement instanceof HTMLTableSectionElement) this.covered.length = 0;
    this.group = parentElement;
  }

  /** Places a cell in the current row. Columns that it spans, or that are covered from above, stay empty. */
  add(cell: Element, lines: Line[]): void {
    while ((this.covered[this.cells.length] ?? 0) > 0) this.cells.push([]);
    const rows = span(cell, "row");
    this.hasRowSpans ||= rows > 1;
    for (let column = 0, columns = span(cell, "col"); column < columns; column++) {
      this.covered[this.cells.length] = rows;
      this.cells.push(column === 0 ? lines : []);
    }
  }

  endRow(): Line[][] {
    const { cells } = this;
    this.cells = [];
    this.covered.forEach((rows, column) => {
      this.covered[column] = Math.max(rows - 1, 0);
    });
    return cells;
  }
}

/** Frames and tables need lines of their own, and so does the structure of a page that is laid out in a table. */
function isFlat(lines: readonly Line[], layout: boolean): boolean {
  const fits = ({ depth, parts: [part] }: Line): boolean => {
    const role = isItem(part) ? part.role : "text";
    return role !== "iframe" && role !== "row" && (!layout || role === "option" || depth === lines[0]?.depth);
  };
  return lines.length <= MAX_LINES_IN_CELL && lines.every(fits);
}

function joinCells(cells: readonly (readonly Line[])[]): Part[] {
  const parts: Part[] = [];
  cells.forEach((lines, column) => {
    if (column > 0) parts.push(CELL_BREAK);
    for (const line of lines) for (const part of line.parts) if (part !== CELL_BREAK) parts.push(part);
  });
  return parts;
}

export class TableWriter {
  /** The innermost table that is being written. */
  grid: Grid | undefined;
  /** A row is being written, and none of its cells. */
  inRow = false;

  constructor(private readonly pen: Pen) {}

  table(visit: Visit): void {
    const { grid, inRow, pen } = this;
    this.grid = new Grid(isLayoutTable(visit.element));
    this.inRow = false;
    if (this.grid.layout) visit.content();
    else writeContainer(pen, visit, visit.role, pen.nameOf(visit));
    this.grid = grid;
    this.inRow = inRow;
  }

  row(visit: Visit): void {
    const { element, affordance } = visit;
    const { out, memo, options } = this.pen;
    // A row that is read by itself has no table around it.
    const grid = this.grid ?? new Grid(false);
    const { grid: outer } = this;
    this.grid = grid;
    this.inRow = true;
    grid.beginRow(element);
    const loose = out.capture(visit.content);
    this.inRow = false;
    this.grid = outer;
    const cells = grid.endRow();
    if (loose.length > 0) cells.push(loose);
    if (grid.hasRowSpans) memo?.noteVolatile();
    const filled = cells.filter((lines) => lines.length > 0).length;
    if (filled === 0 && !options.flatRows) return;
    const flat = options.flatRows || cells.every((lines) => isFlat(lines, grid.layout));
    const restoreAt = (lines: Line[], indent: number): void =>
      out.restore(lines, (lines[0]?.depth ?? 0) - out.depth - indent);
    if (grid.layout && !affordance && !options.flatRows && (!flat || filled === 1)) {
      for (const lines of cells) restoreAt(lines, 0);
      return;
    }
    const item = this.pen.item(element, "row", "");
    addStates(item, affordance);
    out.line(flat ? [item, ...joinCells(cells)] : [item], element);
    for (const lines of flat ? [] : cells) {
      out.line([{ role: "cell" }], lines[0]?.anchor ?? element, 1);
      restoreAt(lines, 2);
    }
  }

  cell(visit: Visit): void {
    const { element, role, affordance, tag } = visit;
    const { pen } = this;
    this.inRow = false;
    // Cells of a grid widget, such as the days of a calendar, are controls in their own right.
    const selectable = role === "gridcell" && (attr(element, "tabindex") ?? attr(element, "aria-selected")) !== null;
    const lines = pen.out.capture(() => {
      if (tag === "button" || (selectable && !element.querySelector("button,a[href],input"))) this.widgetCell(visit);
      else if (role === "columnheader" && (affordance || statesOf(element, role).length > 0))
        writeContainer(pen, visit, role, "");
      else if (affordance) writeContainer(pen, visit, affordance, "");
      else visit.content();
    });
    this.inRow = true;
    this.grid?.add(element, lines);
  }

  /** A cell that no one can see still takes up its column. */
  skipCell(cell: Element): void {
    if (this.inRow) this.grid?.add(cell, []);
  }

  private widgetCell(visit: Visit): void {
    const { pen } = this;
    const text = squash(textOf(pen.out.capture(visit.content)));
    const name = pen.nameOf(visit) || text;
    const item = pen.item(visit.element, visit.role, name);
    if (!name.includes(text)) item.text = text;
    pen.out.line([item], visit.element);
  }
}
