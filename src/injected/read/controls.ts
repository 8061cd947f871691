/** Writes the elements that are one item each: controls, images and frames. */
import { attr, matches, squash } from "../dom.ts";
import { internalsOf } from "../internals.ts";
import type { Item } from "../protocol.ts";
import { frameKeyOf } from "./frames.ts";
import { hintOf } from "./hints.ts";
import { isActionable, isItem, type Line, textOf } from "./lines.ts";
import { CONTROLS, isEditingHost, roleOf } from "./roles.ts";
import { onlyCarriesValue } from "./sight.ts";
import { describe, offeredOptions } from "./states.ts";
import { addStates, compact, type Pen, type Visit } from "./visit.ts";

const VISIBLE = { visibilityProperty: true };

/**
 * Writes the checkbox or file field that a label stands in for, when the field itself is hidden.
 * Says whether the label belongs to a control, and whether that control's name holds its text.
 */
export function writeLabel(pen: Pen, label: HTMLLabelElement): "naming" | "beside" | undefined {
  const { control } = label;
  if (!control) return undefined;
  const { namer, memo } = pen;
  const role = roleOf(control);
  if (!control.checkVisibility(VISIBLE)) {
    if (!/^(checkbox|radio|file)$/.test((control as HTMLInputElement).type)) return undefined;
    if (namer.labelsOf(control)[0] !== label || !label.checkVisibility(VISIBLE)) return "beside";
    memo?.noteVolatile();
    pen.out.line([pen.item(control, role, namer.nameOf(control, role))], label);
  }
  if (!CONTROLS.has(role) || attr(control, "aria-hidden") === "true" || onlyCarriesValue(control)) return "beside";
  if (pen.options.flatRows && role === "checkbox") return "beside";
  const renamed = attr(control, "aria-label") || attr(control, "aria-labelledby");
  return !renamed || compact(namer.nameOf(control, role)).includes(compact(label.textContent ?? ""))
    ? "naming"
    : "beside";
}

function addFieldNotes(field: HTMLInputElement, item: Item): void {
  const { placeholder, value, validationMessage } = field;
  if (placeholder && !value && !item.name?.includes(squash(placeholder))) item.hint = squash(placeholder);
  // The browser's own bubble is no part of the document. For a secret field its words could quote the value.
  if (item.states?.includes("invalid") && !item.states.includes("filled") && validationMessage)
    item.text = validationMessage;
}

export function writeControl(pen: Pen, visit: Visit): void {
  const { element, role, tag } = visit;
  const { out, memo } = pen;
  // Editors keep such a field for measuring text, or for an input method.
  if (tag === "textarea" && matches(element, "[aria-hidden=true][readonly][tabindex='-1']")) return;
  const name = pen.nameOf(visit);
  const item = pen.item(element, role, name);
  if (tag === "input" || tag === "textarea") {
    memo?.noteField(element);
    addFieldNotes(element as HTMLInputElement, item);
  }
  if (attr(element, "aria-labelledby") || (tag.includes("-") && internalsOf(element))) memo?.noteVolatile();
  if (pen.options.urls && (element as HTMLAnchorElement).href)
    item.url = URL.parse(attr(element, "href") ?? "", element.baseURI)?.href;
  const opaque = tag === "progress" || tag === "meter" || (role !== "link" && isEditingHost(element));
  let inside = opaque ? [] : out.capture(visit.content);
  const tells = (words: string): boolean =>
    words === name || compact(name + (item.value ?? "")).includes(compact(words));
  const isTold = (line: Line): boolean =>
    line.parts.every((part) => tells(isItem(part) ? (part.name ?? "") : part || ""));
  if (inside.some(isActionable)) {
    inside = inside.filter((line) => isActionable(line) || !isTold(line));
  } else {
    // A saved table has the words that show, whatever the name.
    const text = !pen.options.flatRows && inside.every(isTold) ? "" : squash(textOf(inside));
    if (text) item[role === "combobox" ? "value" : "text"] = text;
    inside = [];
  }
  if (!name && !item.text) item.hint ??= hintOf(element);
  if (role === "link" && inside.length === 0 && visit.style.display.startsWith("inline")) {
    out.inline(item, element);
  } else {
    out.line([item], element);
    out.restore(inside);
  }
}

export function writeSelect(pen: Pen, visit: Visit): void {
  const select = visit.element as HTMLSelectElement;
  const item = pen.item(select, visit.role, pen.nameOf(visit));
  if (!item.name) item.hint = hintOf(select);
  pen.memo?.noteField(select);
  pen.out.line([item], select);
  const options = offeredOptions(select).map((option) => describe(option, "option", squash(option.label)));
  if (options.length > 0) pen.out.line(options, select, 1);
}

export function writeImage(pen: Pen, visit: Visit): void {
  const { element, affordance, tag } = visit;
  const name = pen.nameOf(visit);
  if (name || affordance) {
    const item = pen.item(element, "img", name);
    addStates(item, affordance);
    if (!name) item.hint = hintOf(element);
    pen.out.inline(item, element);
  }
  if (tag !== "img") visit.content();
  const map = (element as HTMLImageElement).useMap?.slice(1);
  for (const area of map ? document.querySelectorAll(`map[name="${CSS.escape(map)}"] area[href]`) : []) {
    pen.out.inline(pen.item(area, "link", pen.namer.nameOf(area, "link")), element);
  }
}

/** A frame, a canvas or a player, whose content is not in this document. */
export function writeEmbedded(pen: Pen, visit: Visit): void {
  const { element, role } = visit;
  pen.memo?.noteVolatile();
  if (element.clientWidth <= 1 || element.clientHeight <= 1) return;
  const item = pen.item(element, role, pen.nameOf(visit));
  if (role === "iframe") item.frame = frameKeyOf(element) ?? "";
  pen.out.line([item], element);
}
