/**
 * Checks a press as it arrives. The page can move between aiming and pressing; a press that would land on anything
 * else is swallowed before the page hears of it.
 */
import { elementAt, runsCallbacks } from "../dom.ts";
import type { PressOutcome } from "../protocol.ts";

const PRESS_EVENTS = [
  "pointerdown",
  "mousedown",
  "pointerup",
  "mouseup",
  "click",
  "auxclick",
  "dblclick",
  "contextmenu",
];

let accepts: ((hit: Element | null) => boolean) | undefined;
let outcome: PressOutcome = "none";

function check(event: Event): void {
  if (!accepts || !event.isTrusted) return;
  const { clientX, clientY } = event as MouseEvent;
  if (outcome === "none") outcome = accepts(elementAt(clientX, clientY)) ? "hit" : "missed";
  if (outcome === "missed") {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

/** Runs before the page's scripts, so as to be the first listener. */
export function listenForPresses(): void {
  if (!runsCallbacks()) return;
  for (const type of PRESS_EVENTS) addEventListener(type, check, true);
}

/** A press on a frame's own element is `unheard`: it goes to the document inside. */
export function expectPress(test: (hit: Element | null) => boolean, unheard = false): void {
  listenForPresses(); // `document.open()` drops listeners.
  accepts = test;
  outcome = unheard || !runsCallbacks() ? "unheard" : "none";
}

export function pressOutcome(): PressOutcome {
  accepts = undefined;
  return outcome;
}
