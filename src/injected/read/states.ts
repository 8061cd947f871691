/** The states and the value of an element, as a snapshot shows them. */
import { aria, attributeNames, closest, matches, squash, tagOf } from "../dom.ts";
import type { Item } from "../protocol.ts";
import { isRelay } from "./relay.ts";
import { GAUGES, isEditingHost, TEXT_FIELDS, TOGGLES } from "./roles.ts";
import { isSecret } from "./secrets.ts";

/** Input types that take a value in a fixed form, and that form. */
export const PICKER_FORMATS: Readonly<Record<string, string>> = {
  date: "YYYY-MM-DD",
  time: "HH:MM",
  "datetime-local": "YYYY-MM-DDTHH:MM",
  month: "YYYY-MM",
  week: "YYYY-Www",
  color: "#rrggbb",
  range: "a number",
};

const ARIA_STATES: ReadonlyMap<string, Readonly<Record<string, string>>> = new Map(
  Object.entries<Record<string, string>>({
    "aria-expanded": { true: "expanded", false: "collapsed" },
    "aria-pressed": { true: "pressed", mixed: "mixed" },
    "aria-selected": { true: "selected" },
    "aria-current": { true: "current", page: "current", step: "current", date: "current", location: "current" },
    "aria-disabled": { true: "disabled" },
    "aria-readonly": { true: "readonly" },
    "aria-required": { true: "required" },
    "aria-invalid": { true: "invalid" },
    "aria-busy": { true: "busy" },
    "aria-modal": { true: "modal" },
    "aria-sort": { ascending: "ascending", descending: "descending" },
  }),
);
const FORM_TAGS = new Set(["input", "select", "textarea", "button", "option"]);

export const isDisabled = (element: Element): boolean =>
  closest(element, (each) => aria(each, "aria-disabled") === "true" || isSwitchedOff(each)) !== null;

const isSwitchedOff = (element: Element): boolean => tagOf(element) !== "fieldset" && matches(element, ":disabled");

/** The states that a native box last had, and which of them was true. */
const boxes = new WeakMap<Element, { native: boolean; stated: boolean; byStated: boolean }>();

/** Where a native box and its `aria-checked` disagree, the page keeps up the one that it last changed. */
function checkedNatively(box: HTMLInputElement, stated: boolean): boolean {
  const native = box.checked;
  const last = boxes.get(box) ?? { native, stated, byStated: false };
  const [nativeMoved, statedMoved] = [native !== last.native, stated !== last.stated];
  const byStated = nativeMoved === statedMoved ? last.byStated : statedMoved;
  boxes.set(box, { native, stated, byStated });
  return byStated ? stated : native;
}

export function checkedState(element: Element): boolean | "mixed" {
  const stated = aria(element, "aria-checked") ?? aria(element, "aria-pressed");
  if (!(element instanceof HTMLInputElement && /checkbox|radio/.test(element.type)))
    return stated === "mixed" ? stated : stated === "true";
  if (element.indeterminate) return "mixed";
  return stated === null || element.type === "radio" ? element.checked : checkedNatively(element, stated === "true");
}

export function statesOf(element: Element, role: string): string[] {
  const states = new Set<string>();
  const tag = tagOf(element);
  if (TOGGLES.has(role) || role === "option" || role === "treeitem") {
    const checked = checkedState(element);
    if (checked) states.add(checked === true ? "checked" : checked);
  }
  for (const name of tag.includes("-") ? ARIA_STATES.keys() : attributeNames(element)) {
    const words = ARIA_STATES.get(name);
    const value = words && (aria(element, name) ?? "");
    if (value && Object.hasOwn(words, value)) states.add(words[value] as string);
  }
  if (FORM_TAGS.has(tag)) {
    const field = element as HTMLInputElement;
    if (isSwitchedOff(element)) states.add("disabled");
    if (field.readOnly) states.add("readonly");
    if (field.required) states.add("required");
    if (field.willValidate && !field.validity.valid && field.matches(":user-invalid")) states.add("invalid");
    if (field.type === "file" || (field.type in PICKER_FORMATS && role !== "slider")) states.add(`type=${field.type}`);
  }
  if (tag === "summary") states.add(element.parentElement?.hasAttribute("open") ? "expanded" : "collapsed");
  if (tag === "dialog" && matches(element, ":modal")) states.add("modal");
  if (element instanceof HTMLMediaElement && !element.paused) states.add("playing");
  return [...states];
}

/** Pages narrow a list down by hiding its options. */
export const offeredOptions = (select: HTMLSelectElement): HTMLOptionElement[] =>
  [...select.options].filter(
    (option) => option.selected || (!option.hidden && getComputedStyle(option).display !== "none"),
  );

export function rawValue(element: Element, role: string): string {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((each) => each.label).join(", ");
  if (element instanceof HTMLInputElement && element.type === "file") {
    return [...(element.files ?? [])].map((file) => file.name).join(", ");
  }
  const ranged = role === "slider" || role === "spinbutton" || GAUGES.has(role);
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    return ranged || (TEXT_FIELDS.has(role) && element.value && !isRelay(element)) ? element.value : "";
  }
  if (element instanceof HTMLProgressElement)
    return element.position < 0 ? "" : `${Math.round(element.position * 100)}%`;
  if (element instanceof HTMLMeterElement) return String(element.value);
  if (ranged) return squash(aria(element, "aria-valuetext") ?? aria(element, "aria-valuenow") ?? "");
  return TEXT_FIELDS.has(role) && isEditingHost(element) ? (element as HTMLElement).innerText.trim() : "";
}

/** The element's role, name, states and value. A secret value shows only as `filled`. */
export function describe(element: Element, role: string, name: string): Item {
  const item: Item = { role };
  if (name) item.name = name;
  const states = statesOf(element, role);
  const value = role === "link" ? "" : rawValue(element, role);
  const secret = TEXT_FIELDS.has(role) && isSecret(element, name);
  if (value && secret) states.unshift("filled");
  else if (value) item.value = value;
  if (states.length > 0) item.states = states.join(" ");
  if (role === "heading") item.level = Number(aria(element, "aria-level")) || Number(tagOf(element)[1]) || 2;
  return item;
}
