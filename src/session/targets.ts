/** From what the agent names to an element on the page, and from an obstacle to an error. */
import { PortholeError } from "../base/errors.ts";
import { DocumentGone } from "../engine/driver.ts";
import type { Obstacle, ObstacleKind, PageApi } from "../injected/protocol.ts";
import { renderItem } from "../snapshot/render.ts";
import { type Call, stillLoading } from "./call.ts";
import { parseRef, staleError, type Target } from "./refs.ts";
import { crashedError } from "./session.ts";
import type { Tab } from "./tab.ts";

const SELECTOR_WAIT_MS = 1_000;

export const dialogError = (): PortholeError =>
  new PortholeError("dialog", "Nothing was done, because a dialog blocks the page.");

/** The current tab, whatever it shows. */
export function openTabOf(call: Call): Tab {
  const { tabs } = call.session;
  const tab = tabs.current;
  if (!tab) throw tabs.missing();
  if (tab.crashed) throw crashedError();
  if (tabs.withDialog()) throw dialogError();
  call.tab = tab;
  return tab;
}

/** The current tab, fit to be read. */
export function currentTab(call: Call): Tab {
  const tab = openTabOf(call);
  call.session.checkShown(tab);
  return tab;
}

/** For what could reach past the sites that the user allowed. */
export function refuseIfSignedIn(tab: Tab | undefined, what: string): void {
  if (tab?.confinement) throw new PortholeError("refused", `${what} is never available in the signed-in Chrome.`);
}

/** The current tab, fit to be acted on. */
export function steadyTab(call: Call): Tab {
  const tab = currentTab(call);
  if (tab.page.mainFrame.state === "navigating") throw stillLoading();
  return tab;
}

async function bySelector(call: Call, tab: Tab, selector: string): Promise<Target> {
  // Frameworks copy a field's value to its attribute, where such a selector could guess it letter by letter.
  if (call.session.masks.any && /[\^$*|~]\s*=/.test(selector)) {
    throw new PortholeError(
      "argument",
      "While the session holds secrets, a selector cannot match part of an attribute. Use a ref.",
    );
  }
  const { mainFrame } = tab.page;
  for (const deadline = call.now() + SELECTOR_WAIT_MS; ; await call.step(mainFrame.call("nextChange", 100))) {
    const ids = await call.step(mainFrame.call("query", selector));
    if (!ids) throw new PortholeError("argument", "target is neither a ref, such as e12, nor a valid CSS selector.");
    const frames = ids.length > 0 ? [] : tab.shownFrames().slice(1);
    const inner = await call.wait(
      Promise.all(frames.map((frame) => tab.askFrame(frame, () => frame.call("query", selector)))),
    );
    const [match, another] = [
      ...ids.map((id) => ({ frame: mainFrame, id })),
      ...frames.flatMap((frame, at) => (inner[at] ?? []).map((id) => ({ frame, id }))),
    ];
    if (another)
      throw new PortholeError(
        "target",
        "The selector matches more than one element. Use a ref, or a narrower selector.",
      );
    if (match)
      return {
        ...match,
        document: match.frame.document,
        label: `[${call.session.refs.refOf(match.frame.document, match.id)}]`,
      };
    if (call.now() >= deadline)
      throw new PortholeError("target", "No element matches the selector. Take a snapshot, and use a ref from it.");
  }
}

export async function findTarget(call: Call, tab: Tab, target: string): Promise<Target> {
  const ref = parseRef(target);
  // A selector could probe what the snapshot withholds.
  if (!ref && tab.confinement) throw new PortholeError("argument", "In the signed-in Chrome, target has to be a ref.");
  if (!ref) return bySelector(call, tab, target);
  const { refs, tabs } = call.session;
  const { document, id } = refs.lookUp(ref);
  const frameIn = (each: Tab): Target["frame"] | undefined =>
    each.page.frames().find((frame) => frame.document === document);
  const frame = frameIn(tab);
  if (frame) return { frame, document, id, label: `[${ref}]` };
  const other = tabs.all.findIndex(frameIn);
  if (other < 0) throw staleError(`[${ref}]`);
  throw new PortholeError(
    "target",
    `[${ref}] is in tab ${other}, not in this one. Select that tab with browser_tabs first.`,
  );
}

/** The target's frame has gone on to another document. */
export const isStale = (target: Target): boolean => target.frame.document !== target.document;

/** Calls the script in a target's document. An id means nothing in the document that follows. */
export async function ask<K extends keyof PageApi>(
  call: Call,
  target: Target,
  method: K,
  ...args: Parameters<PageApi[K]>
): Promise<Awaited<ReturnType<PageApi[K]>>> {
  try {
    if (isStale(target)) throw new DocumentGone();
    return await call.step(target.frame.call(method, ...args));
  } catch (error) {
    throw error instanceof DocumentGone ? staleError(target.label) : error;
  }
}

export const isObstacle = (result: unknown): result is Obstacle =>
  typeof result === "object" && result !== null && "obstacle" in result;

const PROBLEMS: Readonly<Record<Exclude<ObstacleKind, "stale" | "covered" | "bad-value">, string>> = {
  hidden: "is not visible. Open or hover over what holds it first.",
  disabled: "is disabled.",
  readonly: "is read-only.",
  moving: "keeps moving. Try again.",
  unreachable:
    "lies outside the part of the page that can be scrolled to. Hovering over what holds it may bring it in.",
  inert: "does not take input: it is inert, or ignores the pointer.",
  "native-option": "is an option of a select. Use browser_select_option on the select.",
  "not-editable": "is not a field that takes text.",
  "not-checkable": "is not a checkbox, radio button or switch.",
  "not-selectable": "is not a list to choose from. Click it instead.",
  "no-option": "has no such option. Those that it shows are below.",
  "one-option": "takes exactly one value.",
  "no-focus": "did not take the focus, so nothing was typed. Click it first, or close what holds the focus.",
};

export function obstacleError(
  call: Call,
  { label, document }: Pick<Target, "label" | "document">,
  { obstacle, items = [], format }: Obstacle,
): PortholeError {
  const refs = items.map(({ id }) => (id === undefined ? undefined : call.session.refs.refOf(document, id)));
  const pageLines = items.map((item, at) => `- ${renderItem(item, refs[at])}`);
  if (obstacle === "stale") return staleError(label);
  if (obstacle === "covered")
    return new PortholeError("target", `${label} is covered by [${refs[0]}], shown below. Close that first.`, {
      pageLines,
    });
  if (obstacle === "bad-value")
    return new PortholeError("argument", `${label} takes ${format}. It was left as it was.`);
  return new PortholeError("target", `${label} ${PROBLEMS[obstacle]}`, { pageLines });
}

/** The result of an in-page call, or the error for its obstacle. */
export function cleared<T>(call: Call, target: Target, result: T | Obstacle): T {
  if (isObstacle(result)) throw obstacleError(call, target, result);
  return result;
}
