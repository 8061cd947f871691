/** Clicking, hovering and dragging. */
import { ignore, PortholeError } from "../../base/errors.ts";
import type { Frame, Press } from "../../engine/driver.ts";
import type { Aim, Obstacle, Point, PressOutcome } from "../../injected/protocol.ts";
import type { Call } from "../call.ts";
import type { Target } from "../refs.ts";
import type { Tab } from "../tab.ts";
import { ask, isObstacle, isStale, obstacleError } from "../targets.ts";

/** How long a target may take to become visible, still, enabled and uncovered. */
const PATIENCE_MS = 2_000;
const RETRY_MS = 50;
const MAX_PRESSES = 4;
const DRAG_STEPS = 8;
const MAKE_WAY_MS = 400;
/** More than any library's threshold for telling a drag from a click. */
const DRAG_START_PX = 12;
const PASSING = new Set(["hidden", "disabled", "moving", "covered", "unreachable", "inert"]);

const LEFT_CLICK: Press = { button: "left", count: 1, modifiers: [] };

/** The frame, and those around it, innermost first. */
const framesAround = (frame: Frame): Frame[] => [frame, ...(frame.parent ? framesAround(frame.parent) : [])];

async function aimOnce(
  call: Call,
  target: Target,
  press: boolean,
  patient: boolean,
): Promise<Aim | (Obstacle & { document: number })> {
  const aim = await ask(call, target, "aim", target.id, { press, patient });
  if (isObstacle(aim)) return { ...aim, document: target.document };
  let point: Point = { x: aim.x, y: aim.y };
  for (let { frame } = target; frame.parent; frame = frame.parent) {
    // The browser routes input to frames by what it last drew.
    if (aim.scrolled || patient) await call.step(frame.parent.call("nextFrame"));
    const outer = await call.step(frame.parent.call("aimThrough", frame.key, point, press));
    if (isObstacle(outer)) return { ...outer, document: frame.parent.document };
    point = outer;
  }
  return { ...point, scrolled: aim.scrolled };
}

/** Waits briefly for the target to be ready, and gives a point of it in the tab's viewport. */
export async function aimAt(call: Call, target: Target, press: boolean, patient = false): Promise<Aim> {
  const deadline = call.now() + PATIENCE_MS;
  for (let watch = patient; ; ) {
    const found = await aimOnce(call, target, press, watch);
    if (!isObstacle(found)) return found;
    if (press) await outcomeOf(call, call.tab as Tab, target);
    const late = call.now() >= deadline;
    if (!PASSING.has(found.obstacle) || (late && !(watch && found.obstacle === "moving"))) {
      throw obstacleError(call, { label: target.label, document: found.document }, found);
    }
    // What never stands still is aimed at as it moves. The press is checked when it lands.
    watch = !late && (watch || found.obstacle === "moving");
    if (found.obstacle !== "moving" || !watch) await ask(call, target, "nextChange", RETRY_MS);
    else await ask(call, target, "nextFrame");
  }
}

/** What became of the press, by the target's document and those around it. Undefined: the document is leaving. */
async function outcomeOf(call: Call, tab: Tab, target: Target): Promise<Exclude<PressOutcome, "unheard"> | undefined> {
  const asked = framesAround(target.frame).map((frame) => tab.unlessLeaving(frame.call("pressOutcome"), frame));
  const [own, ...outer] = await call.step(Promise.all(asked));
  if (own === "hit" || own === undefined) return own;
  // Until a new frame has been drawn, the browser sends its input to the document around it.
  if (outer.includes("missed")) return "missed";
  return own === "unheard" ? "hit" : own;
}

export async function click(call: Call, tab: Tab, target: Target, press: Press = LEFT_CLICK): Promise<void> {
  const { input } = tab;
  for (let attempt = 1; attempt <= MAX_PRESSES; attempt++) {
    // After a miss, hover first: the layout may shift under the pointer.
    if (attempt > 1 || call.session.settings.humanize)
      await call.step(input.move(await aimAt(call, target, false, true)));
    const point = await aimAt(call, target, true, attempt === 2);
    call.acted = true;
    await call.step(input.click(point, press));
    const outcome = await outcomeOf(call, tab, target);
    if (outcome === "hit" || outcome === undefined || isStale(target)) return;
    if (outcome === "none") break;
    call.acted = false;
  }
  throw new PortholeError(
    "target",
    `The click did not reach ${target.label}: it moves away, or something slides over it. Take a new snapshot.`,
  );
}

export async function hover(call: Call, tab: Tab, target: Target): Promise<void> {
  const point = await aimAt(call, target, false, !!target.frame.parent);
  call.acted = true;
  await call.step(tab.input.move(point));
}

export async function drag(call: Call, tab: Tab, from: Target, to: Target): Promise<void> {
  const { input } = tab;
  const towards = await aimAt(call, to, false);
  const approach = call.session.settings.humanize ? await aimAt(call, from, false) : undefined;
  if (approach) await call.step(input.move(approach));
  const start = await aimAt(call, from, true, true);
  call.acted = true;
  await call.step(input.grab(start));
  let at: Point = start;
  const glide = async (goal: Point, steps: number): Promise<void> => {
    const origin = at;
    for (let step = 1; step <= steps; step++) {
      at = { x: origin.x + ((goal.x - origin.x) * step) / steps, y: origin.y + ((goal.y - origin.y) * step) / steps };
      await call.step(input.dragTo(at));
    }
  };
  try {
    if ((await outcomeOf(call, tab, from)) !== "hit")
      throw new PortholeError("target", `${from.label} moved away as it was grabbed. Take a new snapshot.`);
    const angle = Math.atan2(towards.y - start.y, towards.x - start.x);
    await glide({ x: start.x + Math.cos(angle) * DRAG_START_PX, y: start.y + Math.sin(angle) * DRAG_START_PX }, 2);
    // The page may make room for its drop zones now.
    await ask(call, from, "settle", MAKE_WAY_MS);
    const aim =
      start.scrolled || approach?.scrolled ? await aimAt(call, to, false) : await aimOnce(call, to, false, false);
    // Where something follows the pointer and covers the goal, the first aim holds.
    const goal = isObstacle(aim) ? towards : aim;
    await glide(goal, DRAG_STEPS);
    // A list that is making way ignores the pointer until it has done so.
    await ask(call, from, "settle", MAKE_WAY_MS);
    await glide({ x: goal.x + 1, y: goal.y + 1 }, 1);
    await ask(call, from, "nextFrame");
  } catch (error) {
    void input.release(start).catch(ignore);
    throw error;
  }
  await call.step(input.release(at));
}
