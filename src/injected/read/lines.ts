/** Collects text and items into the indented lines of a snapshot. */
import { squash } from "../dom.ts";
import { type Item, isItem, type Part } from "../protocol.ts";

export interface Line {
  readonly depth: number;
  readonly parts: Part[];
  /** Where on the page the line begins. */
  readonly anchor: Node;
  /** Its index in the last reading that was sent. */
  sentAt?: number;
}

export { isItem };

export const textOf = (lines: readonly Line[]): string =>
  lines.flatMap((line) => line.parts.map((part) => (isItem(part) ? (part.name ?? "") : part || ""))).join(" ");

export const isPlainText = (line: Line): boolean => line.parts.every((part) => typeof part === "string");

export const isActionable = (line: Line): boolean =>
  line.parts.some((part) => isItem(part) && part.role !== "img" && part.role !== "heading");

export class LineWriter {
  readonly lines: Line[] = [];
  depth = 0;
  private current: Line | undefined;
  private pending = "";
  private pendingAnchor: Node | undefined;
  private verbatim = false;
  private lead = "";

  get isVerbatim(): boolean {
    return this.verbatim;
  }

  /** Adds running text. `verbatim` text keeps its line breaks and indentation. */
  text(text: string, anchor: Node, verbatim = false): void {
    this.pending += text;
    this.pendingAnchor ??= anchor;
    this.verbatim ||= verbatim;
  }

  /** Keeps white space that begins a line. */
  indent(space: string): void {
    if (!this.current && !this.pendingAnchor) this.lead += space.replaceAll("\u00a0", " ");
  }

  space(): void {
    if (this.pending) this.pending += " ";
  }

  /** Ends the current string, but not the line. */
  gap(): void {
    if (!this.pendingAnchor) return;
    const text = this.verbatim
      ? this.pending.replace(/(?<![ \t])[ \t]+\n/g, "\n").replace(/\n{3,}/g, "\n\n")
      : squash(this.pending);
    const trimmed = text.replace(/[\u200b\u00ad\ue000-\uf8ff]/g, "").trim();
    if (trimmed) this.append((this.current ? "" : this.lead) + trimmed, this.pendingAnchor);
    this.pending = "";
    this.pendingAnchor = undefined;
    this.verbatim = false;
  }

  /** Adds an item that shares its line with the text around it. */
  inline(item: Item, anchor: Node): void {
    this.gap();
    this.append(item, anchor);
  }

  endLine(): void {
    this.gap();
    this.current = undefined;
    this.lead = "";
  }

  line(parts: Part[], anchor: Node, indent = 0): void {
    this.endLine();
    this.lines.push({ depth: this.depth + indent, parts, anchor });
  }

  /** Runs `write` one level deeper, and takes back the lines that it wrote. The open line stays open. */
  capture(write: () => void): Line[] {
    const { current, pending, pendingAnchor, verbatim } = this;
    const start = this.lines.length;
    this.current = this.pendingAnchor = undefined;
    this.pending = "";
    this.verbatim = false;
    this.depth++;
    write();
    this.endLine();
    this.depth--;
    this.current = current;
    this.pending = pending;
    this.pendingAnchor = pendingAnchor;
    this.verbatim = verbatim;
    return this.lines.splice(start);
  }

  /** Puts back captured lines, as they were or `outdent` levels further left. */
  restore(lines: readonly Line[], outdent = 0): void {
    this.endLine();
    for (const line of lines) {
      this.lines.push(outdent ? { depth: line.depth - outdent, parts: line.parts, anchor: line.anchor } : line);
    }
  }

  private append(part: Part, anchor: Node): void {
    if (this.current) {
      this.current.parts.push(part);
    } else {
      this.current = { depth: this.depth, parts: [part], anchor };
      this.lines.push(this.current);
    }
  }
}
