/** A code editor draws its text itself, and takes keys through a field that no one sees: its relay. */
import { parentOf, rectOf, tagOf } from "../dom.ts";

const MAX_SPECK_PX = 10;
const MAX_LINE_PX = 28;

export const hasEditContext = (element: Element): boolean => !!(element as { editContext?: unknown }).editContext;

/** Whether an element is a speck that clips a relay. */
export function hidesRelay(element: Element): boolean {
  const { width, height } = rectOf(element);
  const speck = height === 0 && width > 0 && width < MAX_SPECK_PX;
  return speck && element.firstElementChild?.localName === "textarea";
}

export function isRelay(field: Element): boolean {
  if (hasEditContext(field)) return true;
  const parent = tagOf(field) === "textarea" && parentOf(field);
  if (!parent) return false;
  const { width, height } = rectOf(field);
  const { opacity, zIndex } = getComputedStyle(field);
  const behind = (opacity === "0" || Number(zIndex) < 0) && height < Math.min(rectOf(parent).height / 2, MAX_LINE_PX);
  return behind || Math.min(width, height) < MAX_SPECK_PX || hidesRelay(parent);
}
