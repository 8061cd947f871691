/** Scrolls, and shows what came into view where the page is too long to have been shown whole. */
import type { Direction, ScrollResult } from "../../injected/protocol.ts";
import { DEFAULT_BUDGET } from "../../snapshot/budget.ts";
import { itemsOf, type Line } from "../../snapshot/line.ts";
import { fits } from "../../snapshot/tokens.ts";
import type { Call } from "../call.ts";
import { report } from "../present.ts";
import type { Target } from "../refs.ts";
import { begin } from "../settle.ts";
import type { Tab } from "../tab.ts";
import { ask, cleared, findTarget, steadyTab } from "../targets.ts";

/** A document may pass the scrolling on to a frame that fills it, and does its own once that is at its end. */
async function scrollIn(
  call: Call,
  tab: Tab,
  target: Target,
  id: number | null,
  direction: Direction | null,
): Promise<ScrollResult> {
  const attempt = async (intoFrames: boolean): Promise<ScrollResult> =>
    cleared(call, target, await ask(call, target, "scroll", id, direction, intoFrames));
  const own = await attempt(true);
  if (!own.frame) return own;
  const frame = tab.shownFrames().find(({ key }) => key === own.frame);
  const inner = frame && (await scrollIn(call, tab, { ...target, frame, document: frame.document }, null, direction));
  return inner?.moved ? inner : attempt(false);
}

export async function scroll(call: Call, direction: Direction | undefined, given: string | undefined): Promise<void> {
  const tab = steadyTab(call);
  const { mainFrame } = tab.page;
  await begin(call, tab);
  const found = given === undefined ? undefined : await findTarget(call, tab, given);
  // To scroll a frame's element is to scroll the document in it.
  const isTarget = (line: Line): boolean => line.document === found?.document && itemsOf(line)[0]?.id === found.id;
  const inner = tab.baseline?.documents.find(({ owner }) => owner && isTarget(owner));
  const frame = direction && inner ? inner.frame : (found?.frame ?? mainFrame);
  const { moved, percent } = await scrollIn(
    call,
    tab,
    {
      frame,
      document: frame === found?.frame ? found.document : frame.document,
      id: 0,
      label: found?.label ?? "The page",
    },
    found && frame === found.frame ? found.id : null,
    direction ?? null,
  );
  const reveals = found && !direction;
  call.answer.notes.push(
    moved
      ? `Scrolled to ${percent}%.`
      : reveals
        ? `${found.label} is in view.`
        : `It scrolls no further ${direction ?? "down"}.`,
  );
  const long = !!tab.baseline && !fits(tab.baseline.lines, DEFAULT_BUDGET);
  await report(call, tab, { quiet: true, withView: long && moved });
}
