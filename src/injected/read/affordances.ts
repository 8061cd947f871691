/** Finds elements that respond to the pointer although no role says so. */
import { attr, isElement, parentOf, tagOf } from "../dom.ts";
import type { Listener } from "../protocol.ts";
import type { TreeStyles } from "./styles.ts";

export type Affordance = "clickable" | "draggable" | "droppable" | "hoverable";

const listeners = new WeakMap<Element, Listener[]>();

export function adoptListeners(element: Element, kinds: Listener[]): void {
  const wholePage = element === document.body || element === document.documentElement;
  listeners.set(element, wholePage ? kinds.filter((kind) => kind === "keys") : kinds);
}

export const hears = (element: Element, kind: Listener): boolean => !!listeners.get(element)?.includes(kind);

/** One listener on a list often serves all of its entries. */
function isServedByParent(element: Element): boolean {
  const parent = parentOf(element);
  if (!parent) return false;
  const tag = tagOf(element);
  if (tag === "td" || tag === "th" || /^(pre|code)$/.test(tagOf(parent))) return false;
  const list = tag === "tr" && !listeners.has(parent) ? parentOf(parent) : parent;
  if (!list || !hears(list, "click") || getComputedStyle(list).cursor === "pointer") return false;
  if (tag === "li" || tag === "tr" || Object.keys((element as HTMLElement).dataset ?? {}).length > 0) return true;
  const twin = element.nextElementSibling ?? element.previousElementSibling;
  return !!twin && isElement(twin) && tagOf(twin) === tag && attr(twin, "class") === attr(element, "class");
}

/** `cursor` is the element's cursor where it differs from its parent's. */
export function affordanceOf(element: Element, cursor: string, styles: TreeStyles): Affordance | undefined {
  const heard = listeners.get(element);
  if (cursor === "grab" || cursor === "move" || attr(element, "draggable") === "true") return "draggable";
  if (heard?.includes("drop")) return "droppable";
  if (cursor === "pointer" || heard?.includes("click")) return "clickable";
  if (attr(element, "tabindex") === "0" || attr(element, "data-action") || isServedByParent(element)) {
    return "clickable";
  }
  return heard?.includes("hover") || styles.hoverHosts.has(element) ? "hoverable" : undefined;
}

/** The same for a part of a tab or of a tree's entry, such as the cross that closes it or the arrow that opens it. */
export function partAffordanceOf(element: Element, cursor: string): Affordance | undefined {
  const responds = cursor === "pointer" || hears(element, "click");
  return responds && !/[\p{L}\p{N}]/u.test(element.textContent ?? "") ? "clickable" : undefined;
}
