/** Finds a point that really belongs to an element, or says what is in the way. */
import { attr, closest, elementAt, isWithin, lineage, rectOf, squash } from "../dom.ts";
import type { Aim, AimOptions, Item, Obstacle, Point, ShownBox } from "../protocol.ts";
import { ownerOfFrame } from "../read/frames.ts";
import { hintOf } from "../read/hints.ts";
import { idFor, noteActedOn, resolve } from "../read/ids.ts";
import { Namer } from "../read/names.ts";
import { CONTROLS, roleOf } from "../read/roles.ts";
import { describe, isDisabled } from "../read/states.ts";
import { allAnimations } from "../watch/changes.ts";
import { isBrief, nextFrame } from "../watch/settle.ts";
import { boxesOf, imageOf, outOfFrame, plainBox, pointsIn, reveal, shownBox } from "./geometry.ts";
import { expectPress } from "./press-check.ts";
import { belongs, isControl, isShown, surfacesOf } from "./surfaces.ts";

const ALIGNMENTS: ScrollLogicalPosition[] = ["center", "end", "start"];

export function itemFor(element: Element): Item {
  const role = roleOf(element) || "generic";
  const name = new Namer().nameOf(element, role);
  const content = CONTROLS.has(role) ? "" : squash((element as HTMLElement).innerText ?? "").slice(0, 80);
  const item = { ...describe(element, role, name || content), id: idFor(element) };
  if (!item.name) item.hint = hintOf(element);
  return item;
}

/** Names a cover by the dialog or the layer that it is part of. */
function coveredBy(hit: Element, target: Element): Obstacle {
  const foreign = [...lineage(hit)].filter((each) => !isWithin(target, each));
  const dialog = foreign.find((each) => roleOf(each).endsWith("dialog"));
  const layer = foreign.findLast((each) => /fixed|absolute|sticky/.test(getComputedStyle(each).position)) ?? hit;
  const dialogs = [...document.querySelectorAll("dialog[open],[role=dialog],[role=alertdialog]")];
  const above = dialogs.findLast((each) => each.checkVisibility() && !isWithin(target, each));
  const isBackdrop = layer.contains(above ?? null) || !(layer as HTMLElement).innerText?.trim();
  return { obstacle: "covered", items: [itemFor(dialog ?? (above && isBackdrop ? above : layer))] };
}

const placeOf = (element: Element): string => JSON.stringify(plainBox(rectOf(element)));

async function isMoving(element: Element, patient: boolean): Promise<boolean> {
  const animated = allAnimations().some((animation) => {
    const subject = (animation.effect as KeyframeEffect | null)?.target;
    return subject && isWithin(element, subject) && isBrief(animation);
  });
  if (animated || !patient) return animated;
  const before = placeOf(element);
  await nextFrame();
  await nextFrame();
  return before !== placeOf(element);
}

export async function aim(id: number, { press, patient }: AimOptions): Promise<Aim | Obstacle> {
  const found = resolve(id);
  if (found && (await isMoving(found, patient))) return { obstacle: "moving" };
  const element = patient ? resolve(id) : found;
  if (!element) return { obstacle: "stale" };
  if (element instanceof HTMLOptionElement && !isShown(element)) return { obstacle: "native-option" };
  const surfaces = surfacesOf(element);
  if (surfaces.length === 0) return { obstacle: "hidden" };
  if (press && isDisabled(element)) return { obstacle: "disabled" };

  // As a last resort. A list's choice may be drawn as an option that fills it.
  const takesInnerPresses = !isControl(element) || roleOf(element) === "combobox";
  let scrolled = false;
  let cover: Element | null = null;
  for (const surface of surfaces) {
    const drawn = (surface instanceof HTMLAreaElement && imageOf(surface)) || surface;
    // A frame cannot see whether it is in view itself.
    for (const alignment of [window === top ? undefined : ("nearest" as const), ...ALIGNMENTS]) {
      if (alignment) scrolled = reveal(drawn, alignment) || scrolled;
      for (const direct of surface === element && takesInnerPresses ? [true, false] : [true]) {
        for (const point of pointsIn(boxesOf(surface))) {
          const hit = elementAt(point.x, point.y);
          if (belongs(hit, element, surfaces, direct)) {
            if (scrolled && resolve(id) !== element) return { obstacle: "stale" };
            noteActedOn(element);
            if (press)
              expectPress((pressed) => belongs(pressed, element, surfaces, direct), roleOf(element) === "iframe");
            return { ...point, scrolled };
          }
          if (hit && !isWithin(element, hit)) cover ??= hit;
        }
      }
    }
  }
  if (cover) return coveredBy(cover, element);
  const modal = document.querySelector(":modal");
  if (modal && !isWithin(element, modal)) return coveredBy(modal, element);
  const inert =
    getComputedStyle(element).pointerEvents === "none" || closest(element, (each) => attr(each, "inert") !== null);
  return { obstacle: inert ? "inert" : "unreachable" };
}

export function fromFrame(frame: string, point: Point): Point | Obstacle {
  const owner = ownerOfFrame(frame);
  return owner?.isConnected ? outOfFrame(owner as HTMLElement, point) : { obstacle: "stale" };
}

export function aimThrough(frame: string, inner: Point, press: boolean): Point | Obstacle {
  const owner = ownerOfFrame(frame);
  if (!owner?.isConnected) return { obstacle: "stale" };
  let hit: Element | null = null;
  for (const alignment of [undefined, ...ALIGNMENTS]) {
    if (alignment) reveal(owner, alignment);
    const point = outOfFrame(owner as HTMLElement, inner);
    hit = elementAt(point.x, point.y) ?? hit;
    if (hit !== owner) continue;
    if (press) expectPress(() => false); // A press that reaches this document has missed the frame.
    return point;
  }
  return hit && !isWithin(owner, hit) ? coveredBy(hit, owner) : { obstacle: "unreachable" };
}

/** What shows of an element, clear of the page's fixed bars if it can be. */
export function box(id: number): ShownBox | Obstacle {
  const element = resolve(id);
  if (!element) return { obstacle: "stale" };
  const [surface] = surfacesOf(element);
  if (!surface) return { obstacle: "hidden" };
  reveal(surface, "nearest");
  const { x, top, bottom, width } = rectOf(surface);
  const isBar = (each: Element): boolean =>
    /fixed|sticky/.test(getComputedStyle(each).position) && !isWithin(surface, each) && !isWithin(each, surface);
  if ([top + 1, bottom - 1].some((y) => closest(elementAt(x + width / 2, y), isBar))) reveal(surface, "center");
  return shownBox(surface);
}
