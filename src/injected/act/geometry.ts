/** Where things are, and how to bring them into view. */
import { closest, isWithin, lineage, parentOf, rectOf } from "../dom.ts";
import type { Box, Point, ShownBox } from "../protocol.ts";
import { scrolls } from "../read/scrolling.ts";
import { noteScroll } from "../watch/settle.ts";

/** The boxes that an element draws: several for wrapped text, and its content's if it has none of its own. */
export function boxesOf(element: Element): DOMRect[] {
  const sizable = (rects: Iterable<DOMRect>): DOMRect[] =>
    [...rects].filter((rect) => rect.width > 0 && rect.height > 0);
  if (element instanceof HTMLAreaElement) return sizable(areaBoxes(element));
  const own = sizable(element.getClientRects());
  if (own.length > 0) return own;
  const range = new Range();
  range.selectNodeContents(element);
  return sizable(range.getClientRects());
}

export function imageOf(area: HTMLAreaElement): Element | null {
  return document.querySelector(`img[usemap="#${CSS.escape(area.closest("map")?.name ?? "")}"]`);
}

function areaBoxes(area: HTMLAreaElement): DOMRect[] {
  const image = imageOf(area);
  if (!image) return [];
  const { x, y } = rectOf(image);
  const numbers = area.coords.split(/[\s,]+/).map(Number);
  const [left = 0, top = 0, radius = 0] = numbers;
  if (numbers.length === 3) return [new DOMRect(x + left - radius, y + top - radius, radius * 2, radius * 2)];
  const [xs = [], ys = []] = [0, 1].map((axis) => numbers.filter((_, at) => at % 2 === axis));
  const [minX, minY] = [Math.min(...xs), Math.min(...ys)];
  return [new DOMRect(x + minX, y + minY, Math.max(...xs) - minX, Math.max(...ys) - minY)];
}

const FRACTIONS = [0.5, 0.25, 0.75, 0.08, 0.92];

/** Points to try within the part of each box that is in the viewport, the middles first. */
export function* pointsIn(boxes: readonly DOMRect[]): Generator<Point> {
  for (const down of FRACTIONS) {
    for (const across of FRACTIONS) {
      for (const box of boxes.slice(0, 6)) {
        const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
        const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
        if (width > 0 && height > 0) yield { x: left + width * across, y: top + height * down };
      }
    }
  }
}

/** Scrolls every enclosing scroller and frame, and says whether the element moved. */
export function reveal(element: Element, block: ScrollLogicalPosition): boolean {
  const before = rectOf(element);
  element.scrollIntoView({ block, inline: block === "nearest" ? block : "center", behavior: "instant" });
  const after = rectOf(element);
  const moved = before.x !== after.x || before.y !== after.y;
  if (moved) noteScroll();
  return moved;
}

/** The rotation, scale and skew that an element is drawn with. */
function distortionOf(element: Element): DOMMatrix {
  let total = new DOMMatrix();
  for (const each of lineage(element)) {
    const { transform, rotate, scale, zoom } = getComputedStyle(each);
    const [scaleX = 1, scaleY = scaleX] = scale === "none" ? [] : scale.split(" ").map(Number);
    const own = new DOMMatrix()
      .rotate(Number.parseFloat(rotate) || 0)
      .scale(scaleX, scaleY)
      .scale(Number(zoom) || 1);
    total = own.multiply(new DOMMatrix(transform)).multiply(total);
  }
  return total;
}

/** Converts a point in a frame's viewport to the viewport around its owner. A transform keeps the middle of a box. */
export function outOfFrame(owner: HTMLElement, point: Point): Point {
  const style = getComputedStyle(owner);
  const x = point.x + owner.clientLeft + Number.parseFloat(style.paddingLeft) - owner.offsetWidth / 2;
  const y = point.y + owner.clientTop + Number.parseFloat(style.paddingTop) - owner.offsetHeight / 2;
  const { a, b, c, d } = distortionOf(owner);
  const rect = rectOf(owner);
  return { x: rect.x + rect.width / 2 + a * x + c * y, y: rect.y + rect.height / 2 + b * x + d * y };
}

export const plainBox = ({ x, y, width, height }: DOMRect): Box => ({ x, y, width, height });

/** The nearest element around `element` that can be scrolled along an axis. */
export function scrollerOf(element: Element | null, vertical: boolean): Element | undefined {
  for (const each of lineage(element)) {
    const range = vertical ? each.scrollHeight - each.clientHeight : each.scrollWidth - each.clientWidth;
    if (range > 1 && parentOf(each) && scrolls(each, getComputedStyle(each), vertical) && !passesOverflowUp(each))
      return each;
  }
  return undefined;
}

/** The body's `overflow` applies to the viewport, unless the root has its own. */
const passesOverflowUp = (element: Element): boolean =>
  element === document.body && getComputedStyle(document.documentElement).overflow === "visible";

/** An element's box, without what the pane that it scrolls in hides. */
export function shownBox(element: Element): ShownBox {
  const whole = rectOf(element);
  let { left, right, top, bottom } = whole;
  const escapes = (box: Element, pane: Element): boolean =>
    /fixed|absolute/.test(getComputedStyle(box).position) && !isWithin((box as HTMLElement).offsetParent, pane);
  for (const vertical of [true, false]) {
    const pane = scrollerOf(parentOf(element), vertical);
    if (!pane || closest(element, (each) => each === pane || escapes(each, pane)) !== pane) continue;
    const edges = rectOf(pane);
    if (vertical) [top, bottom] = [Math.max(top, edges.top), Math.min(bottom, edges.bottom)];
    else [left, right] = [Math.max(left, edges.left), Math.min(right, edges.right)];
  }
  const [width, height] = [right - left, bottom - top];
  return { x: left, y: top, width, height, cut: whole.width - width > 1 || whole.height - height > 1 };
}
