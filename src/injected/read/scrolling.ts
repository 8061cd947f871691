/** Tells which elements a person can scroll. */
import { hears } from "./affordances.ts";

/** Some lists hide their overflow and follow the wheel by script. So does a map, but its content is not in the flow. */
export function scrolls(element: Element, style: CSSStyleDeclaration, vertical: boolean): boolean {
  const overflow = vertical ? style.overflowY : style.overflowX;
  if (overflow !== "hidden") return /auto|scroll/.test(overflow);
  const content = vertical && hears(element, "wheel") && element.firstElementChild;
  return !!content && getComputedStyle(content).position !== "absolute";
}

/** The directions in which a scrollable element has more to show. */
export function moreToScroll(element: Element, style: CSSStyleDeclaration): string[] {
  const more: string[] = [];
  if (scrolls(element, style, true)) {
    const range = element.scrollHeight - element.clientHeight;
    const above = element.scrollTop + (style.flexDirection === "column-reverse" ? range : 0);
    if (above > 1) more.push("above");
    if (range - above > 1) more.push("below");
  }
  if (scrolls(element, style, false)) {
    const range = element.scrollWidth - element.clientWidth;
    const left = element.scrollLeft + (style.direction === "rtl" ? range : 0);
    if (left > 1) more.push("left");
    if (range - left > 1) more.push("right");
  }
  return more;
}
