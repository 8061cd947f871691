/** Sets any kind of field to a value, the way a person would. */
import { ignore, PortholeError } from "../../base/errors.ts";
import type { FieldState, Obstacle, ObstacleKind, TypedValue } from "../../injected/protocol.ts";
import { type Call, DialogOpened } from "../call.ts";
import type { Check } from "../present.ts";
import type { Target } from "../refs.ts";
import { settle } from "../settle.ts";
import type { Tab } from "../tab.ts";
import { ask, cleared, isObstacle, isStale, obstacleError } from "../targets.ts";
import { parseKey } from "./keys.ts";
import { chooseInList, takeSuggestion } from "./lists.ts";
import { aimAt, click } from "./pointer.ts";
import { entryFor, focusIfReady, isAmiss, tellValue, typeInto, valueIn } from "./typing.ts";

const MAX_SLIDER_STEPS = 1_000;

const noCheck: Check = async () => ignore;
const failing =
  (message: string): (() => never) =>
  () => {
    throw new PortholeError("target", message);
  };
const isGone = (target: Target): boolean => isStale(target) || target.frame.state === "navigating";

export const fieldOf = async (call: Call, target: Target): Promise<FieldState> =>
  cleared(call, target, await ask(call, target, "field", target.id));

const unfit = (call: Call, target: Target, obstacle: ObstacleKind): PortholeError =>
  obstacleError(call, target, { obstacle });

/** Whether a box is still there, and in another state. */
async function isNot(call: Call, target: Target, checked: boolean): Promise<boolean> {
  const now = isGone(target) ? undefined : await ask(call, target, "field", target.id);
  return !!now && !isObstacle(now) && now.checked !== checked;
}

const radioAdvice = ({ label }: Target): string => `${label} is a radio button. Check another of its group instead.`;

export async function setChecked(call: Call, tab: Tab, target: Target, checked: boolean): Promise<Check> {
  const field = await fieldOf(call, target);
  const word = checked ? "checked" : "unchecked";
  if (field.kind !== "toggle") throw unfit(call, target, "not-checkable");
  if (field.checked === checked) {
    call.answer.notes.push(`${target.label} was already ${word}.`);
    return noCheck;
  }
  if (field.radio && !checked) throw new PortholeError("target", radioAdvice(target));
  await click(call, tab, target);
  // A box in the mixed state takes two clicks to reach one of the others.
  if (field.checked === undefined && (await isNot(call, target, checked))) await click(call, tab, target);
  return async () =>
    (await isNot(call, target, checked))
      ? failing(`${target.label} was clicked, but the page did not leave it ${word}.`)
      : ignore;
}

/** The page's listeners run within the call, and may open a dialog before it answers. */
async function setByScript<T>(call: Call, target: Target, set: () => Promise<T | Obstacle>): Promise<T> {
  await aimAt(call, target, false);
  const { acted } = call;
  call.acted = true;
  const result = await set();
  if (isObstacle(result)) call.acted = acted;
  return cleared(call, target, result);
}

async function setPicker(call: Call, tab: Tab, target: Target, text: string): Promise<TypedValue> {
  const read = (): Promise<TypedValue> => valueIn(call, tab, target, { text, secret: false });
  const { key } = await setByScript(call, target, () => ask(call, target, "setValue", target.id, text, false));
  if (!key) return read();
  await call.step(tab.input.press(parseKey(key)));
  if (isAmiss(await read())) await ask(call, target, "setValue", target.id, text, true);
  return read();
}

export async function select(call: Call, tab: Tab, target: Target, values: string[]): Promise<Check> {
  const { kind, combobox } = await fieldOf(call, target);
  if (kind === "select") {
    await setByScript(call, target, () => ask(call, target, "selectOptions", target.id, values));
    return async () => {
      if (isGone(target) || (await ask(call, target, "isSelected", target.id, values))) return ignore;
      return failing(`The page changed the choice in ${target.label} again.`);
    };
  }
  if (kind !== "choice" && !combobox) throw unfit(call, target, "not-selectable");
  for (const value of values) await chooseInList(call, tab, target, value, kind === "text");
  return noCheck;
}

/** Moves a slider that the page draws itself with the arrow keys. */
async function slide(call: Call, tab: Tab, target: Target, text: string): Promise<Check> {
  const wanted = Number(text);
  if (!text.trim() || Number.isNaN(wanted))
    throw obstacleError(call, target, { obstacle: "bad-value", format: "a number" });
  await aimAt(call, target, false);
  cleared(call, target, await ask(call, target, "focusField", target.id, false));
  call.acted = true;
  let value = await ask(call, target, "sliderValue", target.id);
  const way = Math.sign(wanted - (value ?? wanted));
  for (let step = 0; value !== null && (wanted - value) * way > 0 && step < MAX_SLIDER_STEPS; step++) {
    const before = value;
    await call.step(tab.input.press(parseKey(way > 0 ? "ArrowRight" : "ArrowLeft")));
    value = await ask(call, target, "sliderValue", target.id);
    if (value === before) await ask(call, target, "nextFrame");
    value = await ask(call, target, "sliderValue", target.id);
    if (value === before) break;
  }
  return async () => () =>
    tellValue(call, target, {
      verdict: value === wanted ? "same" : value === null ? "rejected" : "changed",
      value: String(value),
    });
}

export interface Typing {
  slowly?: boolean;
  /** Press Enter afterwards. The field is then checked before, as the page may well clear it. */
  submit?: boolean;
}

export async function setText(
  call: Call,
  tab: Tab,
  target: Target,
  text: string,
  { slowly = false, submit = false }: Typing = {},
): Promise<Check> {
  const entry = entryFor(call, target, text);
  const focused = await focusIfReady(call, target, entry);
  const kind = focused ? "text" : (await fieldOf(call, target)).kind;
  if (kind === "slider") return slide(call, tab, target, text);
  if (kind === "select" || kind === "choice")
    throw new PortholeError("target", `${target.label} is a list. Use browser_select_option.`);
  if (kind === "file")
    throw new PortholeError("target", `${target.label} is a file field. Click it to open its chooser.`);
  if (kind !== "text" && kind !== "picker") throw unfit(call, target, "not-editable");
  const entered =
    kind === "picker" ? setPicker(call, tab, target, text) : typeInto(call, tab, target, entry, slowly, focused);
  const value = await entered.catch((error) => {
    const unsent = submit ? ", and Enter was not pressed" : "";
    if (error instanceof DialogOpened)
      call.answer.notes.push(`A dialog cut the typing short${unsent}. Check the field afterwards.`);
    throw error;
  });
  if (!submit) return () => valueIn(call, tab, target, entry).then((now) => () => tellValue(call, target, now));
  tellValue(call, target, value);
  if (value.verdict === "changed")
    throw new PortholeError("target", "So Enter was not pressed. To submit it as it is, use browser_press_key.");
  await call.step(tab.input.press(parseKey("Enter")));
  return noCheck;
}

/** Sets a field of whatever kind. */
export async function fill(call: Call, tab: Tab, target: Target, value: string): Promise<Check> {
  const { kind, radio, combobox, searches } = await fieldOf(call, target);
  if (kind === "select" || kind === "choice") {
    const check = await select(call, tab, target, [value]);
    await settle(call, tab); // A choice often loads or resets the fields after it.
    return check;
  }
  if (kind !== "toggle") {
    const check = await setText(call, tab, target, value);
    if (!combobox || searches || !value.trim() || !(await takeSuggestion(call, tab, target, value))) return check;
    // Some lists show their choice beside the field, and empty that.
    await settle(call, tab);
    return (await valueIn(call, tab, target, entryFor(call, target, value))).verdict === "same" ? check : noCheck;
  }
  const on = /^(true|on|yes|checked|1)$/i.test(value);
  const off = /^(false|off|no|unchecked|0)$/i.test(value);
  // Another field of the form may be the one to check in its place.
  if (off && radio) return async () => ((await isNot(call, target, false)) ? failing(radioAdvice(target)) : ignore);
  if (on || off) return setChecked(call, tab, target, on);
  throw new PortholeError(
    "argument",
    `${target.label} is a ${radio ? "radio button" : "checkbox"}. Its value is "true" or "false".`,
  );
}
