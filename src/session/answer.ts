/** What a tool call gives back. Our words and the page's are kept apart until the end. */
import type { PortholeError } from "../base/errors.ts";
import type { Picture } from "../base/result.ts";
import { labelled } from "../snapshot/quote.ts";

export class Answer {
  /** What happened. Shown first. */
  readonly notes: string[] = [];
  /** Lines with words from a page, already escaped. Shown inside the untrusted label. */
  pageLines: string[] = [];
  /** What is left, and what to do next. Shown last. */
  readonly advice: string[] = [];
  images: Picture[] = [];

  quote(lines: readonly string[]): void {
    this.pageLines = this.pageLines.concat(lines);
  }

  /** Puts a failure before all else. */
  fail({ message, pageLines }: Pick<PortholeError, "message" | "pageLines">): void {
    this.notes.unshift(message);
    this.pageLines = [...pageLines, ...this.pageLines];
  }

  toString(): string {
    return [...this.notes, ...(this.pageLines.length > 0 ? [labelled(this.pageLines)] : []), ...this.advice].join("\n");
  }
}
