/** Prepares fields for input, and checks what they made of it. */
import { activeElement, attr, closest, isWithin, lineage, matches, parentOf, rectOf, squash } from "../dom.ts";
import type { LastStep, Obstacle, ReadyField, TypedValue } from "../protocol.ts";
import { hears } from "../read/affordances.ts";
import { peek } from "../read/ids.ts";
import { Namer } from "../read/names.ts";
import { isRelay } from "../read/relay.ts";
import { isEditingHost, roleOf } from "../read/roles.ts";
import { codeBoxes, isSecret, markSecret } from "../read/secrets.ts";
import { PICKER_FORMATS } from "../read/states.ts";
import { announceChange, fieldBehind, isTextControl, usableField } from "./fields.ts";
import { isReformatted } from "./format.ts";

/** By its target's id, each field that the action has typed into, and what it held before. */
const typed = new Map<number, { field: Element; before: string }>();

export function forgetTyped(): void {
  typed.clear();
}

function contentOf(field: Element): string {
  const boxes = codeBoxes(field);
  if (boxes.length > 0)
    return boxes
      .slice(boxes.indexOf(field as HTMLInputElement))
      .map((box) => box.value)
      .join("");
  return isTextControl(field) ? field.value : ((field as HTMLElement).innerText ?? "").trim();
}

export function focusField(id: number, secret: boolean, again = false): ReadyField | Obstacle {
  const control = usableField(id);
  if (!(control instanceof Element)) return control;
  control.focus({ preventScroll: true });
  // Some widgets hand the focus on to a field of their own.
  const active = activeElement();
  const field = active && isWithin(active, control) ? active : undefined;
  if (!field) return { obstacle: "no-focus" };
  if (secret) {
    for (const each of [field, ...codeBoxes(field)]) {
      markSecret(each);
      (each as HTMLElement).style.setProperty("-webkit-text-security", "disc", "important");
    }
  }
  const editor = isEditingHost(field);
  if (isTextControl(field)) field.select();
  else if (editor) getSelection()?.selectAllChildren(field);
  const content = contentOf(field);
  typed.set(id, { field, before: (again ? typed.get(id)?.before : undefined) ?? content });
  if (isRelay(field)) {
    // A terminal has no content to replace, and Control+A is a command there.
    return /xterm|\bterminal\b/i.test(`${field.className} ${attr(field, "aria-label")}`)
      ? { editor: false, empty: true, needsKeys: true }
      : { editor: true, relay: true, empty: false, needsKeys: false };
  }
  const holdsText = editor || isTextControl(field);
  return {
    editor,
    empty: !holdsText || content === "",
    needsKeys:
      !holdsText || codeBoxes(field).length > 0 || (!editor && closest(field, (each) => hears(each, "keys")) !== null),
  };
}

function judge(field: Element, value: string, wanted: string, before: string): TypedValue {
  const secret = isSecret(field, new Namer().nameOf(field, roleOf(field)));
  const same = isTextControl(field) ? value === wanted.replace(/\r\n?/g, "\n") : squash(value) === squash(wanted);
  if (same) return { verdict: "same" };
  const refused = value === before || !/[\p{L}\p{N}]/u.test(value);
  return {
    verdict: isReformatted(value, wanted) ? "formatted" : refused ? "rejected" : "changed",
    ...(secret ? {} : { value: value.slice(0, 200) }),
  };
}

/** Offers text to an editor as a paste, which is how many of them take several lines. Says whether it took it. */
export function paste(id: number, text: string): boolean {
  const field = typed.get(id)?.field;
  if (!field) return false;
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  // Firefox ignores `clipboardData`, and takes the two fields after it.
  const init = { clipboardData, dataType: "text/plain", data: text, bubbles: true, cancelable: true, composed: true };
  const event = new ClipboardEvent("paste", init);
  return event.clipboardData?.getData("text/plain") === text && !field.dispatchEvent(event);
}

function pickerValue({ type }: HTMLInputElement, given: string): string {
  const value = given.trim();
  return type === "datetime-local" ? value.replace(" ", "T") : type === "color" ? value.toLowerCase() : value;
}

/** A field for tags turns its text into one when it loses the focus. */
function becameTag(field: Element, text: string): boolean {
  const around = [...lineage(field)].slice(1, 3).findLast((each) => !matches(each, "body,html,form"));
  if (!text || !around || activeElement() === field || contentOf(field) !== "") return false;
  return [...around.querySelectorAll("*")].some(
    (each) => each.firstChild?.nodeValue?.trim() === text.trim() && each.checkVisibility(),
  );
}

export function typedValue(id: number, wanted: string): TypedValue {
  const typing = typed.get(id);
  const replaced = peek(id);
  const field = typing?.field.isConnected ? typing.field : replaced && fieldBehind(replaced);
  if (!field || !typing || isRelay(field)) return { verdict: "unknown" };
  if (field instanceof HTMLInputElement && field.type in PICKER_FORMATS)
    return judge(field, field.value, pickerValue(field, wanted), typing.before);
  const judged = judge(field, contentOf(field), wanted, typing.before);
  if (judged.verdict === "rejected" && becameTag(field, wanted)) return { ...judged, verdict: "changed" };
  if (isTextControl(field) || isEditingHost(field)) return judged;
  return { verdict: contentOf(field).includes(wanted) ? "same" : "unknown" };
}

/**
 * A slider that hides its field in a speck may pass its value on only as a key or the pointer lets go of the drawn
 * handle. So the last step is left to a key.
 */
function stopShort(range: HTMLInputElement): LastStep {
  if (range.step === "any" || rectOf(parentOf(range) ?? range).width !== 1) return {};
  const { value } = range;
  range.stepDown();
  if (range.value !== value) return { key: "ArrowUp" };
  range.stepUp();
  return range.value === value ? {} : { key: "ArrowDown" };
}

/** Sets a date, time, colour or range input, whose pickers lie outside the page. */
export function setValue(id: number, given: string, whole: boolean): LastStep | Obstacle {
  const control = usableField(id);
  if (!(control instanceof HTMLInputElement))
    return control instanceof Element ? { obstacle: "not-editable" } : control;
  const { type } = control;
  const value = pickerValue(control, given);
  const probe = Object.assign(document.createElement("input"), { type, value });
  const parses =
    type === "color"
      ? /^#[\da-f]{6}$/i.test(value)
      : type === "range"
        ? /^-?\d*\.?\d+$/.test(value)
        : probe.value !== "" || value === "";
  if (!parses) return { obstacle: "bad-value", format: PICKER_FORMATS[type] };
  if (!whole) typed.set(id, { field: control, before: control.value });
  control.focus({ preventScroll: true });
  control.value = value;
  const step = type === "range" && !whole ? stopShort(control) : {};
  announceChange(control);
  for (const release of type === "range" && !step.key ? ["pointerup", "mouseup"] : [])
    control.dispatchEvent(new PointerEvent(release, { bubbles: true, composed: true }));
  return step;
}
