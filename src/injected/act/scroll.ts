import { elementAt } from "../dom.ts";
import type { Direction, Obstacle, ScrollResult } from "../protocol.ts";
import { frameKeyOf } from "../read/frames.ts";
import { resolve } from "../read/ids.ts";
import { moreToScroll } from "../read/scrolling.ts";
import { noteScroll } from "../watch/settle.ts";
import { boxesOf, reveal, scrollerOf } from "./geometry.ts";

/** Consecutive views overlap a little, so that nothing hides under a sticky header. */
const STEP = 0.85;
const SIDES: Readonly<Record<Direction, string>> = { up: "above", down: "below", left: "left", right: "right" };

/** False if a person could not scroll the page itself, or it has less than half a view to give. */
function pageLeads(page: Element, vertical: boolean): boolean {
  const [root, body] = [document.documentElement, document.body ?? page].map(
    (each) => getComputedStyle(each)[vertical ? "overflowY" : "overflowX"],
  );
  if (/hidden|clip/.test((root === "visible" ? body : root) ?? "")) return false;
  return vertical ? page.scrollHeight > innerHeight * 1.5 : page.scrollWidth > innerWidth * 1.5;
}

function hasRoom(box: Element, direction: Direction): boolean {
  return moreToScroll(box, getComputedStyle(box)).includes(SIDES[direction]);
}

/** What the wheel would move: the page, unless a dialog is over it or a pane or a frame in it does the scrolling. */
function mainScroller(direction: Direction, vertical: boolean, intoFrames: boolean): Element {
  const page = document.scrollingElement ?? document.documentElement;
  const middle = elementAt(innerWidth / 2, innerHeight / 2);
  const pane = scrollerOf(middle, vertical);
  const pageScrolls = vertical ? page.scrollHeight > innerHeight + 1 : page.scrollWidth > innerWidth + 1;
  if (pane && (!pageScrolls || middle?.closest("dialog,[role=dialog],[aria-modal=true]"))) return pane;
  const fills = ({ clientWidth, clientHeight }: Element): boolean =>
    vertical ? clientHeight > innerHeight / 2 : clientWidth > innerWidth / 2;
  if (!pageLeads(page, vertical)) {
    if (pane && fills(pane) && hasRoom(pane, direction)) return pane;
    if (intoFrames && middle && fills(middle) && frameKeyOf(middle)) return middle;
  }
  if (pageScrolls) return page;
  const area = (element: Element): number => element.clientWidth * element.clientHeight;
  const panes = [...document.querySelectorAll("*")].filter(
    (each) =>
      (vertical ? each.scrollHeight > each.clientHeight : each.scrollWidth > each.clientWidth) &&
      scrollerOf(each, vertical) === each,
  );
  return panes.sort((a, b) => area(b) - area(a))[0] ?? page;
}

/** Scrolls an element or the page by a view. With no direction, brings the element into view, or scrolls it down. */
export function scroll(id: number | null, given: Direction | null, intoFrames: boolean): ScrollResult | Obstacle {
  const element = id === null ? null : resolve(id);
  if (element === undefined) return { obstacle: "stale" };
  if (element && boxesOf(element).length === 0) return { obstacle: "hidden" };
  const direction = given ?? "down";
  const vertical = direction === "up" || direction === "down";
  const scroller =
    scrollerOf(element, vertical) ??
    (element ? document.documentElement : mainScroller(direction, vertical, intoFrames));
  const frame = frameKeyOf(scroller);
  if (frame) return { moved: false, percent: 0, frame };
  const page = scroller === document.documentElement || scroller === document.scrollingElement;
  const box = page ? (document.scrollingElement ?? scroller) : scroller;
  const position = (): number => Math.abs(vertical ? box.scrollTop : box.scrollLeft);
  const size = vertical ? box.clientHeight : box.clientWidth;
  const before = position();
  let moved: boolean;
  if (element && !given && scroller !== element) {
    moved = reveal(element, "center");
  } else {
    if (!page) reveal(box, "nearest");
    const distance = size * STEP * (direction === "up" || direction === "left" ? -1 : 1);
    box.scrollBy({ [vertical ? "top" : "left"]: distance, behavior: "instant" });
    moved = position() !== before;
  }
  noteScroll();
  const range = (vertical ? box.scrollHeight : box.scrollWidth) - size;
  return { moved, percent: range > 0 ? Math.round((position() / range) * 100) : 100 };
}
