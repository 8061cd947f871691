/** Tells what a person could see from what is merely in the document. */
import { attr, childrenOf, isElement, lineage, parentOf, rectOf, tagOf } from "../dom.ts";
import { hasEditContext, hidesRelay } from "./relay.ts";
import { FIELDS } from "./roles.ts";
import type { TreeStyles } from "./styles.ts";

/**
 * - `aside`: clipped to a dot, as is done for screen readers. Its controls still work.
 * - `away`: moved off the page, like a skip link or a closed drawer.
 * - `transparent`: laid out as usual, but with no opacity.
 * - `collapsed`: it has no room, and clips what it holds.
 */
export type Sight = "seen" | "aside" | "away" | "transparent" | "collapsed";

/** Each look at a computed style takes time, so these are passed on. */
export type Placing = Pick<CSSStyleDeclaration, "display" | "position">;

const FAINTEST_OPACITY = 0.02;
const LEAST_FIELD_PX = 10;
const MAX_FIELD_PX = 80;

/** Content that fades in when scrolled to is seen by whoever goes there. */
function fadesInOnScroll(element: Element, style: CSSStyleDeclaration): boolean {
  const fades = /opacity|all/.test(style.transitionProperty) && Number.parseFloat(style.transitionDuration) > 0;
  return fades && /static|relative/.test(style.position) && rectOf(element).top >= innerHeight;
}

/** Positioned boxes can escape the clipping of a box that is not positioned itself. */
function holdsEscapee(element: Element, position: string, depth = 0): boolean {
  return childrenOf(element).some((child) => {
    if (!isElement(child)) return false;
    const own = getComputedStyle(child).position;
    if (own === "fixed" || (own === "absolute" && position === "static")) return true;
    return depth < 2 && holdsEscapee(child, own === "static" ? position : own, depth + 1);
  });
}

/** Until it nears the viewport, a box with `content-visibility: auto` may have no height. */
function awaitsLayout(element: Element, depth = 0): boolean {
  if (getComputedStyle(element).contentVisibility === "auto") {
    const { top, height } = rectOf(element);
    return height === 0 && (top < 0 || top > innerHeight);
  }
  return depth < 2 && childrenOf(element).some((child) => isElement(child) && awaitsLayout(child, depth + 1));
}

/** What a clip path leaves of an element. Further down the page, one may be waiting to reveal it. */
function sightByPath(element: Element, { clipPath }: CSSStyleDeclaration): Sight {
  if (clipPath === "none") return "seen";
  if (/^inset\((50|100)%\)/.test(clipPath)) return "aside";
  const insets = /^inset\(([^(]*?)(\)| round)/.exec(clipPath)?.[1]?.split(" ") ?? [];
  const [top = 0, right = top, bottom = top, left = right] = insets.map((each) =>
    each.endsWith("%") ? Number.parseFloat(each) : 0,
  );
  const shut = top + bottom >= 100 || left + right >= 100 || /^circle\(0(px|%)?[ )]/.test(clipPath);
  return shut && rectOf(element).top < innerHeight ? "collapsed" : "seen";
}

/** A box with no size at the very edge is not past it: what it holds may well show. */
const isPast = (distance: number, size: number): boolean => distance > 0 || (distance === 0 && size > 0);

function isOffPage(element: Element, rect: DOMRect, position: string): boolean {
  const { width, height } = rect;
  let { right, bottom } = rect;
  const isBefore = (): boolean => isPast(-right, width) || isPast(-bottom, height);
  if (width === 0 && height === 0) return false;
  if (position === "fixed") {
    // A box that is transformed, filtered or contained takes it along as the page scrolls.
    const below = isPast(rect.top - innerHeight, height) && !(element as HTMLElement).offsetParent;
    return below || isBefore() || isPast(rect.left - innerWidth, width);
  }
  if (!isBefore()) return false;
  for (const ancestor of lineage(parentOf(element))) {
    // A right-to-left or reversed scroller has room to the left or above.
    const style = getComputedStyle(ancestor);
    const leftwards = style.direction === "rtl" || style.writingMode === "vertical-rl";
    right += leftwards ? ancestor.scrollWidth - ancestor.clientWidth : ancestor.scrollLeft;
    bottom += style.flexDirection === "column-reverse" ? ancestor.scrollHeight : ancestor.scrollTop;
  }
  return isBefore();
}

/** Asking for a transform is slow, so it is skipped unless the style sheets say that something `shrinks`. */
export function sightOf(
  element: Element,
  style: CSSStyleDeclaration,
  { display, position }: Placing,
  clips: boolean,
  shrinks = true,
): Sight {
  if (display === "contents") return "seen";
  if (+style.opacity < FAINTEST_OPACITY && !fadesInOnScroll(element, style)) return "transparent";
  if (display === "inline" && position === "static") return "seen";
  if (position === "static" && !clips && !shrinks && attr(element, "style") === null) return "seen";
  const transformed = style.transform !== "none" || style.scale !== "none";
  if (position === "static" && !clips && !transformed) return sightByPath(element, style);
  const rect = rectOf(element);
  const least = Math.min(rect.width, rect.height);
  if (least === 0 && transformed && ((element as HTMLElement).offsetHeight ?? 0) * element.clientWidth > 0) {
    return "collapsed";
  }
  if (clips && least <= 1 && !holdsEscapee(element, position) && !awaitsLayout(element))
    return least === 0 ? "collapsed" : "aside";
  const byPath = sightByPath(element, style);
  if (position === "static" || byPath !== "seen") return byPath;
  if (/^rect\([01]px, [01]px, [01]px/.test(style.clip)) return "aside";
  return isOffPage(element, rect, position) ? "away" : "seen";
}

export function isUnseen(element: Element): boolean {
  if (element === document.body || element === document.documentElement) return false;
  const style = getComputedStyle(element);
  return style.display === "none" || sightOf(element, style, style, style.overflow !== "visible") !== "seen";
}

/** A text field off the page, with no label on it, is there to catch robots, or the browser's autofill. */
export function isTrap(element: Element, role: string): boolean {
  if (role !== "textbox" || !(element instanceof HTMLInputElement)) return false;
  if (!isOffPage(element, rectOf(element), "absolute")) return false;
  return [...(element.labels ?? [])].every((label) => [...lineage(label)].some(isUnseen));
}

/** Whether a field is hidden, and there only to send a widget's value with its form. */
export function onlyCarriesValue(element: Element): boolean {
  const field = element as HTMLInputElement | HTMLSelectElement;
  const marked = attr(field, "aria-hidden") === "true";
  if (field.type === "file") return false;
  if (/^(checkbox|radio)$/.test(field.type)) return marked && field.tabIndex < 0 && !field.labels?.length;
  if (marked || !(field instanceof HTMLSelectElement) || field.tabIndex >= 0) return marked;
  return getComputedStyle(field).pointerEvents === "none" || rectOf(field).width < LEAST_FIELD_PX;
}

/** Whether an element that no one can see may still be, or hold, a control that is meant to be used. */
export function worksUnseen(
  element: Element,
  style: CSSStyleDeclaration,
  sight: Sight,
  control: boolean,
  styles: TreeStyles,
): boolean {
  if (sight === "away") return control || style.position !== "fixed";
  // A restyled field is drawn by something else.
  if (FIELDS.has(tagOf(element))) return !onlyCarriesValue(element);
  if (sight === "collapsed") return hasEditContext(element) || hidesRelay(element);
  if (sight === "aside") return attr(element, "aria-hidden") !== "true";
  // A transparent control with a label, or with no text, is an overlay for something drawn beneath it.
  const overlay = control && (attr(element, "aria-label") !== null || !element.textContent?.trim());
  // Some fields stay transparent under their label until they have the focus.
  const holdsField = (): boolean =>
    rectOf(element).height <= MAX_FIELD_PX && element.querySelector("input,textarea,slot") !== null;
  return styles.showsOnHover(element) || (style.pointerEvents !== "none" && (overlay || holdsField()));
}
