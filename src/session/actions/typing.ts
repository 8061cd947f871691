/** Replaces the content of a field, and checks that the field took it. */

import { PortholeError } from "../../base/errors.ts";
import type { Frame } from "../../engine/driver.ts";
import type { Obstacle, ReadyField, TypedValue } from "../../injected/protocol.ts";
import { placeOf } from "../../policy/place.ts";
import { covers } from "../../policy/rule.ts";
import { quote } from "../../snapshot/quote.ts";
import type { Call } from "../call.ts";
import type { Target } from "../refs.ts";
import type { Tab } from "../tab.ts";
import { ask, cleared, isStale } from "../targets.ts";
import { keyFor, parseKey } from "./keys.ts";
import { aimAt } from "./pointer.ts";

/** Longer text is inserted whole, as a paste would be, unless the agent asks for keys. */
const MAX_KEYED_LENGTH = 200;
const SECRET = /\{\{secret:([^{}]*)\}\}/g;

/** What is to be typed. */
export interface Entry {
  text: string;
  secret: boolean;
}

/** Fills in `{{secret:NAME}}`, on the origins that the secret is bound to. */
export function entryFor(call: Call, { frame }: Target, given: string): Entry {
  const { secrets } = call.session.settings;
  const text = given.replace(SECRET, (_, name: string) => {
    const secret = secrets.find((each) => each.name === name);
    if (!secret) {
      const known = secrets.map((each) => each.name).join(", ") || "none";
      throw new PortholeError("argument", `There is no secret of that name. Those in config.yaml are: ${known}.`);
    }
    const place = placeOf(frame.url);
    if (!place || !secret.origins.some((rule) => covers(rule, place))) {
      throw new PortholeError("refused", `The secret ${name} may not be typed on this origin. Nothing was typed.`);
    }
    if (!secret.value)
      throw new PortholeError("config", `The secret ${name} has no value: its variable or file is empty or unset.`);
    return secret.value;
  });
  return { text, secret: text !== given };
}

export const graphemes = (text: string): string[] =>
  /^[ -~]*$/.test(text) ? [...text] : Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment);

const heldBack = (): PortholeError =>
  new PortholeError("refused", "Another site's frame took the focus, so the secret was held back.");

/** Input goes to whichever frame has the focus, and a frame of another origin can take that at any moment. */
async function keptFromOthers(tab: Tab, target: Target, dispatch: () => Promise<void>): Promise<void> {
  const originIn = ({ url }: Frame): string | undefined => URL.parse(url)?.origin;
  const others = tab.page.frames().filter((frame) => originIn(frame) !== originIn(target.frame));
  const shield = (raised: boolean): Promise<(boolean | undefined)[]> =>
    Promise.all(others.map((frame) => tab.askFrame(frame, () => frame.call("shield", raised))));
  await shield(true);
  let struck: boolean;
  try {
    await dispatch();
  } finally {
    struck = (await shield(false)).includes(true);
  }
  if (struck) throw heldBack();
}

export type Focused = ReadyField | Obstacle;

/** Most fields need no care before the typing, and then take one exchange with the page in place of three. */
export async function focusIfReady(call: Call, target: Target, { secret }: Entry): Promise<Focused | undefined> {
  if (call.session.settings.humanize) return undefined;
  return (await ask(call, target, "focusIfReady", target.id, secret)) ?? undefined;
}

/** Says whether there is no more careful way left to try. */
async function enter(
  call: Call,
  tab: Tab,
  target: Target,
  { text, secret }: Entry,
  how: "usual" | "slowly" | "again",
  focused?: Focused,
): Promise<boolean> {
  const { input } = tab;
  const field = focused ?? (await ask(call, target, "focusField", target.id, secret, how === "again"));
  const { empty, needsKeys, editor, relay } = cleared(call, target, field);
  const keyed =
    how !== "usual" || ((needsKeys || call.session.settings.humanize) && !secret && text.length <= MAX_KEYED_LENGTH);
  const send = async (piece: string): Promise<void> => {
    if (isStale(target)) throw new PortholeError("navigation", "The page navigated before all of the text was typed.");
    const key = keyFor(piece);
    if (secret && !key && target.frame.insertText) {
      if (!(await call.step(target.frame.insertText(piece)))) throw heldBack();
      return;
    }
    const dispatch = (): Promise<void> => call.step(key ? input.press(key) : input.insertText(piece));
    await (secret ? keptFromOthers(tab, target, dispatch) : dispatch());
  };
  call.acted = true;
  // An editor learns of the selection from an event that comes later.
  if (editor) await ask(call, target, "nextFrame");
  if (relay) await call.step(input.press(parseKey("ControlOrMeta+a")));
  // A code editor would indent what is typed, and close its brackets.
  const pastes = how !== "slowly" && (relay ? text !== "" : editor && text.includes("\n"));
  if (pastes && (await ask(call, target, "paste", target.id, text))) return true;
  if (!empty && text === "") await call.step(input.press(parseKey("Delete")));
  if (keyed) {
    for (const piece of graphemes(text)) await send(piece);
  } else if (text) {
    // The last character is a real key, for pages that act on `keyup`. But a part of a secret could not be masked.
    const last = /^[ -~]$/.test(text.slice(-1)) && text.length > 1 && !secret && !editor ? text.slice(-1) : "";
    await Promise.all(last ? [send(text.slice(0, -1)), send(last)] : [send(text)]);
  }
  return keyed;
}

/** Reads what a field has made of the text. Pages may change it a moment later. */
export async function valueIn(call: Call, tab: Tab, target: Target, { text }: Entry): Promise<TypedValue> {
  const asked = !isStale(target) && tab.unlessLeaving(target.frame.call("typedValue", target.id, text), target.frame);
  return (asked && (await call.step(asked))) || { verdict: "unknown" };
}

export const isAmiss = ({ verdict }: TypedValue): boolean => verdict === "rejected" || verdict === "changed";

export async function typeInto(
  call: Call,
  tab: Tab,
  target: Target,
  entry: Entry,
  slowly: boolean,
  focused?: Focused,
): Promise<TypedValue> {
  const { text } = entry;
  const point = !focused && (await aimAt(call, target, false));
  if (point && call.session.settings.humanize) await call.step(tab.input.move(point));
  const careful = await enter(call, tab, target, entry, slowly ? "slowly" : "usual", focused);
  const value = await valueIn(call, tab, target, entry);
  if (careful || !text || text.length > MAX_KEYED_LENGTH || !isAmiss(value)) return value;
  await enter(call, tab, target, entry, "again");
  return valueIn(call, tab, target, entry);
}

/** Fails if the field refused the text, and says so if it holds something else. */
export function tellValue(call: Call, { label }: Target, { verdict, value }: TypedValue): void {
  const pageLines = value === undefined ? [] : [`${label} holds ${quote(value)}`];
  if (verdict === "rejected")
    throw new PortholeError("target", `${label} did not take the value: the page refused or reset it.`, { pageLines });
  if (verdict !== "changed" && verdict !== "formatted") return;
  call.answer.notes.push(
    verdict === "changed"
      ? `The page changed the value of ${label}: it is not what was typed.`
      : `The page changed the format of ${label}.`,
  );
  call.answer.quote(pageLines);
}
