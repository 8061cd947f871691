/** Knows where a person would press an element, as restyled controls are drawn by something else. */
import { attr, closest, isWithin, lineage, matches, parentOf, rectOf, tagOf } from "../dom.ts";
import { isRelay } from "../read/relay.ts";
import { CONTROLS, roleOf } from "../read/roles.ts";
import { boxesOf } from "./geometry.ts";

const MAX_WIDGET_PX = 80;
const LEAST_SEEN_PX = 10;

export const isShown = (element: Element): boolean =>
  (element instanceof HTMLAreaElement || getComputedStyle(element).visibility === "visible") &&
  boxesOf(element).length > 0 &&
  (element.checkVisibility() || tagOf(element) === "area" || getComputedStyle(element).display === "contents");

/** The element, or for a field the box around it, if that is too small to be seen. */
function speckOf(element: Element): Element | undefined {
  const clipper = element instanceof HTMLInputElement ? parentOf(element) : null;
  const boxes = clipper && getComputedStyle(clipper).overflow === "hidden" ? [clipper, element] : [element];
  return boxes.find((each) => Math.min(rectOf(each).width, rectOf(each).height) <= 1);
}

/** The element, and what a person would press in its place: the labels of a restyled field. */
export function surfacesOf(element: Element): Element[] {
  if (isRelay(element)) {
    const editor = [...lineage(element)].slice(1, 4).find((each) => rectOf(each).height >= LEAST_SEEN_PX);
    if (editor && editor !== document.body && element.checkVisibility()) return [editor].filter(isShown);
  }
  const labels = element instanceof HTMLInputElement ? [...(element.labels ?? [])] : [];
  const speck = speckOf(element);
  const around = speck && element.checkVisibility() ? parentOf(speck) : null;
  const widget = around && rectOf(around).height <= MAX_WIDGET_PX ? [around] : [];
  // A label only gives a list or a slider the focus. The box around its field is what works it.
  const drawers = /^(combobox|slider)$/.test(roleOf(element)) ? [...widget, ...labels] : labels;
  const surfaces = speck ? [...drawers, element] : [element, ...labels];
  const shown = surfaces.filter(isShown);
  if (shown.length > 0 || !/^(checkbox|radio)$/.test(attr(element, "type") ?? "")) return shown;
  // With no label, the small box after it is what draws it.
  const drawn = element.nextElementSibling;
  return drawn && isShown(drawn) && !isControl(drawn) && rectOf(drawn).width <= MAX_WIDGET_PX ? [drawn] : [];
}

export const isControl = (element: Element): boolean => CONTROLS.has(roleOf(element));

/** Whether a press on `hit` works `target`. `direct` excludes other controls inside it, such as a link in a label. */
export function belongs(hit: Element | null, target: Element, surfaces: Element[], direct: boolean): boolean {
  const owner = closest(hit, (each) => surfaces.includes(each) || (direct && each !== target && isControl(each)));
  if (owner) return surfaces.includes(owner);
  // Text that is slotted into a control reports the host as the element under it.
  const slotted =
    hit &&
    [...target.querySelectorAll("slot")].some((slot) =>
      slot.assignedNodes({ flatten: true }).some((node) => node.parentNode === hit),
    );
  return !!slotted || isDrawnStandIn(hit, target);
}

/** A restyled control may lie under a part of its own widget: the box that draws a checkbox, a placeholder, a value. */
function isDrawnStandIn(hit: Element | null, target: Element): boolean {
  if (!hit || !/^(input|textarea|select|button)$/.test(tagOf(target)) || isControl(hit)) return false;
  const widget = [...lineage(target)].slice(1, 4).find((each) => isWithin(hit, each));
  if (!widget || rectOf(widget).height > MAX_WIDGET_PX) return false;
  if (/^(checkbox|radio)$/.test(attr(target, "type") ?? "")) return rectOf(widget).width <= MAX_WIDGET_PX;
  const { opacity, clip, clipPath, pointerEvents } = getComputedStyle(target);
  const [small, clipped] = [rectOf(target).width < LEAST_SEEN_PX, clip !== "auto" || clipPath !== "none"];
  // A button that is clipped to a dot is for screen readers alone, and nothing draws it.
  if (tagOf(target) === "button") return clipped && opacity === "0" && !small;
  // A list leaves the pointer to the box around its field. Any other field is locked that way.
  if (pointerEvents === "none" && matches(target, "input[role=combobox]:not([tabindex='-1'])"))
    return getComputedStyle(parentOf(target) ?? target).pointerEvents !== "none";
  return small || clipped || opacity === "0" || /placeholder|label|value/i.test(attr(hit, "class") ?? "");
}
