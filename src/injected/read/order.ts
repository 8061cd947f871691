/** Puts the entries of a virtual list, which a page reuses and places by script, in the order that they are drawn. */
import { attr, isElement, isText, rectOf } from "../dom.ts";

const PLACED = /translate|\b(top|left):/;

export function inDrawnOrder(children: Node[], style: CSSStyleDeclaration): Node[] {
  const last = children.length > 2 ? children.findLast(isElement) : undefined;
  if (!last || !PLACED.test(attr(last, "style") ?? "")) return children;
  const isLoose = (node: Node): boolean => {
    if (!isElement(node)) return !isText(node) || !node.data.trim();
    const { position, display } = getComputedStyle(node);
    return position === "absolute" || display === "none";
  };
  if (!children.every(isLoose)) return children;
  const across = style.direction === "rtl" ? -1 : 1;
  return children
    .filter(isElement)
    .map((element) => ({ element, rect: rectOf(element) }))
    .sort((a, b) => Math.round(a.rect.top - b.rect.top) || (a.rect.left - b.rect.left) * across)
    .map(({ element }) => element);
}
