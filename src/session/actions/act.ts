/** The shape of every action: mark the start, act, wait for the effects, and answer with what changed. */
import { ignore, PortholeError } from "../../base/errors.ts";
import type { Call } from "../call.ts";
import { type Check, report } from "../present.ts";
import type { Target } from "../refs.ts";
import { begin } from "../settle.ts";
import type { Tab } from "../tab.ts";
import { findTarget, steadyTab } from "../targets.ts";

/** Failures after which the page is still there to be read. */
export const leavesPageReadable = (error: unknown): error is PortholeError =>
  error instanceof PortholeError && ["target", "argument", "stale", "refused"].includes(error.code);

// biome-ignore lint/suspicious/noConfusingVoidType: most actions have nothing to check
type Action = (tab: Tab) => Promise<Check | void>;

export async function act(call: Call, action: Action): Promise<void> {
  const tab = steadyTab(call);
  if (tab.confinement) await call.wait(tab.confinement.consent.obtainForAction(tab.page.frames(), call.approver));
  try {
    // The page takes messages in order, so the action's first question need not wait for this answer.
    const begun = begin(call, tab);
    if (tab.shownFrames().length > 1) await begun;
    else begun.catch(ignore);
    const check = await action(tab).catch(async (error) => {
      // An action that fails halfway still tells what it did.
      if (call.acted && leavesPageReadable(error)) await report(call, tab, { quiet: true });
      throw error;
    });
    await report(call, tab, { quiet: call.answer.notes.length > 0, check: check ?? undefined });
  } catch (error) {
    if (!call.acted || !tab.closed || call.session.tabs.all.length === 0) throw error;
    call.answer.notes.push("The page closed its tab. Select another with browser_tabs.");
  }
}

export function actOn(
  call: Call,
  target: string,
  action: (tab: Tab, target: Target) => ReturnType<Action>,
): Promise<void> {
  return act(call, async (tab) => action(tab, await findTarget(call, tab, target)));
}
