/** Finds the field that an element stands for, and tells its kind. */
import { aria, attr, closest, matches, queryDeep } from "../dom.ts";
import type { FieldKind, FieldState, Obstacle } from "../protocol.ts";
import { noteActedOn, peek, resolve } from "../read/ids.ts";
import { isEditingHost, roleOf, TEXT_FIELDS, TOGGLES } from "../read/roles.ts";
import { onlyCarriesValue } from "../read/sight.ts";
import { checkedState, isDisabled, PICKER_FORMATS } from "../read/states.ts";

type TextControl = HTMLInputElement | HTMLTextAreaElement;

const FIELD_SELECTOR = "input:not([type=hidden]),textarea,select,[contenteditable]:not([contenteditable=false])";

const SEARCH_FIELD =
  "[type=search],[name=q],[name=query],[name*=search i],[aria-label^=search i],[enterkeyhint=search]";

export const isTextControl = (element: Element | null): element is TextControl =>
  element instanceof HTMLTextAreaElement || (element instanceof HTMLInputElement && TEXT_FIELDS.has(roleOf(element)));

const isReadOnly = (field: Element): boolean =>
  (field as TextControl).readOnly || aria(field, "aria-readonly") === "true";

/** The field that an element stands for: itself, the control of a label, or the only field inside a wrapper. */
export function fieldBehind(element: Element): Element {
  if (element instanceof HTMLLabelElement && element.control) return element.control;
  if ((element as HTMLElement).isContentEditable) return closest(element, isEditingHost) ?? element;
  const role = roleOf(element);
  if (matches(element, FIELD_SELECTOR) || TOGGLES.has(role) || element === document.body) return element;
  const inner = queryDeep(FIELD_SELECTOR, element).filter((each) => each.checkVisibility() && !onlyCarriesValue(each));
  return inner.length === 1 ? (inner[0] as Element) : element;
}

function kindOf(field: Element): FieldKind {
  const role = roleOf(field);
  if (field instanceof HTMLSelectElement) return "select";
  if (field instanceof HTMLInputElement && field.type === "file") return "file";
  if (field instanceof HTMLInputElement && field.type in PICKER_FORMATS) return "picker";
  if (TOGGLES.has(role) || (aria(field, "aria-pressed") ?? aria(field, "aria-checked")) !== null) return "toggle";
  if (isTextControl(field)) return isReadOnly(field) && role === "combobox" ? "choice" : "text";
  if (isEditingHost(field)) return "text";
  if (role === "slider") return "slider";
  if (role === "combobox" || role === "listbox" || /listbox|menu|true/.test(aria(field, "aria-haspopup") ?? ""))
    return "choice";
  const takesKeys = TEXT_FIELDS.has(role) || (attr(field, "tabindex") !== null && !/button|link|tab/.test(role));
  return takesKeys ? "text" : "other";
}

export function field(id: number): FieldState | Obstacle {
  const element = resolve(id);
  if (!element) return { obstacle: "stale" };
  const control = fieldBehind(element);
  return {
    kind: kindOf(control),
    disabled: isDisabled(control),
    checked: checkedState(control) === "mixed" ? undefined : checkedState(control) === true,
    radio: roleOf(control).endsWith("radio"),
    combobox: roleOf(control) === "combobox",
    searches:
      matches(control, SEARCH_FIELD) || closest(control, (each) => matches(each, "search,[role=search]")) !== null,
  };
}

export function usableField(id: number): HTMLElement | Obstacle {
  const element = resolve(id);
  if (!element) return { obstacle: "stale" };
  const control = fieldBehind(element) as HTMLElement;
  if (isDisabled(control)) return { obstacle: "disabled" };
  // Some fields are read-only just until they have the focus, to keep autofill away.
  if ((control as TextControl).readOnly) control.focus({ preventScroll: true });
  if (isReadOnly(control)) return { obstacle: "readonly" };
  noteActedOn(element);
  return control;
}

export function announceChange(field: Element): void {
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

export function sliderValue(id: number): number | null {
  const element = peek(id);
  const value = element && aria(element, "aria-valuenow");
  return value ? Number(value) : null;
}
