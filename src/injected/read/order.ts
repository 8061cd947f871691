/** Puts the entries of a virtual list, which a page reuses and places by script, in the order that they are drawn. */
import { attr, isElement, isText, rectOf, tagOf } from "../dom.ts";

const PLACED = /translate|\b(top|left):/;
const ENTRY = /^(row|cell|gridcell|columnheader|option|listitem|treeitem)$/;

export function inDrawnOrder(children: Node[], style: CSSStyleDeclaration): Node[] {
  const last = children.length > 2 ? children.findLast(isElement) : undefined;
  if (!last || !PLACED.test(attr(last, "style") ?? "")) return children;
  if (children.some((node) => isText(node) && node.data.trim())) return children;
  const drawn = children.filter(isElement).filter((each) => getComputedStyle(each).display !== "none");
  if (!drawn.every((each) => tagOf(each) === tagOf(last) && getComputedStyle(each).position === "absolute"))
    return children;
  const placed = drawn.map((element) => ({ element, rect: rectOf(element) }));
  // Other layouts, such as a form or columns of text, read best in their own order.
  const isColumn = placed.every(({ rect }) => rect.left === placed[0]?.rect.left);
  if (!isColumn && !drawn.every((each) => ENTRY.test(attr(each, "role") ?? ""))) return children;
  const across = style.direction === "rtl" ? -1 : 1;
  return placed
    .sort((a, b) => Math.round(a.rect.top - b.rect.top) || (a.rect.left - b.rect.left) * across)
    .map(({ element }) => element);
}
