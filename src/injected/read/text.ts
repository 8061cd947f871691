/** Writes running text: a page's own, and what the browser adds to it. */
import { Ink } from "./ink.ts";
import { transformed } from "./names.ts";
import { CONCEALED, isSecretValue } from "./secrets.ts";
import { generatedText } from "./styles.ts";
import type { Pen } from "./visit.ts";

const INDENT = /^(?:[ \u00a0]{2}|\t)[ \u00a0\t]*(?![ \u00a0\t\n])/;

/** Code often has an element for each line, and its indentation is a part of its meaning. */
const keepsIndent = (indent: string, style: CSSStyleDeclaration): boolean =>
  (indent.includes("\u00a0") || style.whiteSpaceCollapse === "preserve") && style.fontFamily.includes("monospace");

/** The element that texts are in, with what has been found out about it so far. */
export interface Holder {
  element: Element;
  style: CSSStyleDeclaration;
  legible?: boolean;
  collapsing?: string;
}

export class TextWriter {
  private readonly ink = new Ink();
  private readonly nextNumbers = new Map<Element, number>();

  constructor(private readonly pen: Pen) {}

  node(node: Text, holder: Holder): void {
    const { out } = this.pen;
    const { data } = node;
    const { style } = holder;
    const breaks = data.includes("\n");
    if (breaks) holder.collapsing ??= style.whiteSpaceCollapse;
    const indent = INDENT.exec(data)?.[0];
    if (indent && keepsIndent(indent, style)) out.indent(indent);
    if (!/\S/.test(data)) {
      if ((breaks && holder.collapsing === "preserve") || out.isVerbatim) out.text(data, node, true);
      else out.space();
      return;
    }
    holder.legible ??= this.ink.shows(holder.element, style);
    const verbatim = breaks && holder.collapsing !== "collapse";
    if (holder.legible) out.text(isSecretValue(data) ? CONCEALED : transformed(data, style), node, verbatim);
  }

  /** Writes the number of an entry in a numbered list. */
  number(entry: Element, style: CSSStyleDeclaration): void {
    const list = entry.parentElement;
    if (!(list instanceof HTMLOListElement) || style.display !== "list-item" || style.listStyleType !== "decimal")
      return;
    const first = list.reversed && !list.hasAttribute("start") ? list.childElementCount : list.start;
    const number = (entry as HTMLLIElement).value || (this.nextNumbers.get(list) ?? first);
    this.nextNumbers.set(list, number + (list.reversed ? -1 : 1));
    this.pen.memo?.noteDependent(entry);
    if (style.visibility === "visible") this.pen.out.text(`${number}. `, entry);
  }

  generated(element: Element, pseudo: "::before" | "::after"): void {
    const text = generatedText(element, pseudo);
    if (/[\p{L}\p{N}\p{So}\p{Sc}*%]/u.test(text)) this.pen.out.text(text, element);
  }
}
