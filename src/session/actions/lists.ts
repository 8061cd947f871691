/** Chooses an option in a list that the page draws itself. */
import { PortholeError } from "../../base/errors.ts";
import type { FoundOption, Obstacle } from "../../injected/protocol.ts";
import type { Call } from "../call.ts";
import type { Target } from "../refs.ts";
import { settle } from "../settle.ts";
import type { Tab } from "../tab.ts";
import { ask, cleared, isObstacle, isStale } from "../targets.ts";
import { click } from "./pointer.ts";
import { entryFor, typeInto } from "./typing.ts";

/** For a list that holds only the options in view. */
const SCROLLING_LIMIT_MS = 5_000;

type Found = FoundOption | Obstacle;

const isMissing = (found: Found): boolean => isObstacle(found) && found.obstacle === "no-option";
const isClosed = (found: Found): boolean => isObstacle(found) && found.items?.length === 0;

const press = (call: Call, tab: Tab, target: Target, { id }: FoundOption): Promise<void> =>
  click(call, tab, { ...target, id, label: `The option in ${target.label}` });

/** Opens the list, and then types into a field that `filters` it, or else scrolls through it. */
async function reach(call: Call, tab: Tab, target: Target, label: string, filters: boolean): Promise<Found> {
  let found = await ask(call, target, "findOption", target.id, label, true);
  const look = async (): Promise<Found> => {
    await settle(call, tab);
    return ask(call, target, "findOption", target.id, label, false);
  };
  if (isClosed(found)) {
    await click(call, tab, target);
    found = await look();
  }
  if (!isMissing(found)) return found;
  if (filters) {
    await typeInto(call, tab, target, entryFor(call, target, label), false);
    const filtered = await look();
    if (!isMissing(filtered) || isClosed(found)) return filtered;
  }
  await call.step(target.frame.discover(false)); // Only its listeners show that some lists scroll.
  const deadline = call.now() + SCROLLING_LIMIT_MS;
  for (let toStart = true; ; toStart = false) {
    if (call.now() >= deadline)
      throw new PortholeError(
        "timeout",
        `${target.label} is too long to scroll through. Type into its filter, if it has one.`,
      );
    if (!(await ask(call, target, "turnOptions", toStart)) && !toStart) break;
    const further = await look();
    if (!isMissing(further)) return further;
  }
  return found;
}

async function choose(call: Call, tab: Tab, target: Target, label: string, option: FoundOption): Promise<void> {
  if (option.toggles && option.marked) {
    call.answer.notes.push(`An option was already selected in ${target.label}.`);
    return;
  }
  const pressForMark = async (found: FoundOption): Promise<FoundOption | undefined> => {
    await press(call, tab, target, found);
    await settle(call, tab);
    const now = isStale(target) ? undefined : await ask(call, target, "findOption", target.id, label, false);
    return now && !isObstacle(now) && now.marked === false ? now : undefined;
  };
  if (!option.toggles && !option.marked) return press(call, tab, target, option);
  let unmarked = await pressForMark(option);
  // A list that takes several may not say so, and then the press has taken the option out.
  if (unmarked && option.marked) unmarked = await pressForMark(unmarked);
  if (unmarked) call.answer.notes.push(`An option was clicked, but ${target.label} does not mark it as selected.`);
}

export async function chooseInList(
  call: Call,
  tab: Tab,
  target: Target,
  label: string,
  filters: boolean,
): Promise<void> {
  await choose(call, tab, target, label, cleared(call, target, await reach(call, tab, target, label, filters)));
}

/** Chooses the option that typing its label has brought up, and says whether there was one. */
export async function takeSuggestion(call: Call, tab: Tab, target: Target, label: string): Promise<boolean> {
  await settle(call, tab);
  const option = isStale(target) ? undefined : await ask(call, target, "findOption", target.id, label, true);
  if (!option || isObstacle(option) || !option.certain) return false;
  await choose(call, tab, target, label, option);
  return true;
}
