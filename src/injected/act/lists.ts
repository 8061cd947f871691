/** Finds the option to press in a list that the page draws itself. */
import {
  aria,
  attr,
  closest,
  elementAt,
  isWithin,
  lineage,
  matches,
  parentOf,
  queryDeep,
  rectOf,
  referenced,
  squash,
} from "../dom.ts";
import type { FoundOption, Obstacle } from "../protocol.ts";
import { idFor, peek } from "../read/ids.ts";
import { Namer } from "../read/names.ts";
import { isUnseen } from "../read/sight.ts";
import { noteScroll } from "../watch/settle.ts";
import { scrollerOf } from "./geometry.ts";
import { type Choice, noOption, pick } from "./options.ts";

const OPTION_ROLE = /^(option|treeitem|menuitem\w*)$/;

const OWNING = "[aria-controls],[aria-owns]";

/** The options that showed before the list was opened, and so belong to others. */
let others = new WeakSet<Element>();
/** The control that was last looked at, and one of its options. */
let last: { control: Element; option: Element | undefined } | undefined;

const isSeen = (element: Element): boolean =>
  element.checkVisibility({ visibilityProperty: true }) && !closest(element, isUnseen);

const shownOptions = (root: ParentNode): Element[] =>
  queryDeep("*", root).filter((each) => OPTION_ROLE.test(aria(each, "role") ?? "") && isSeen(each));

/** The outermost floating box around an element that does not hold the list's own control. */
const popupOf = (element: Element | null, control: Element): Element | undefined =>
  [...lineage(element)].findLast(
    (each) => /absolute|fixed/.test(getComputedStyle(each).position) && !isWithin(control, each),
  );

function optionsOf(control: Element, first: boolean): Element[] {
  const expanded = attr(control, "aria-expanded");
  // A closed list may show its choice as an option.
  const self = first && expanded === "false" ? [] : [control];
  const owners = new Set([...self, ...referenced(control, "aria-controls"), ...referenced(control, "aria-owns")]);
  const owned = [...owners].flatMap(shownOptions);
  if (first) others = new WeakSet();
  const next = expanded !== "false" && !matches(control, OWNING) && control.nextElementSibling;
  if (owned.length === 0 && next && attr(next, "role") === "listbox" && isSeen(next)) return shownOptions(next);
  if (owned.length > 0 || attr(control, "role") === "listbox") return owned;
  const all = shownOptions(document);
  const mayBeOwn = (each: Element): boolean =>
    expanded !== "false" && aria(each, "role") !== "treeitem" && !!popupOf(each, control);
  if (first && expanded !== "true") others = new WeakSet(all.filter((each) => !mayBeOwn(each)));
  const own = expanded === "false" ? [] : all.filter((each) => !others.has(each));
  const floating = own.filter((each) => popupOf(each, control));
  return floating.length > 0 ? floating : own;
}

/** Some lists draw their entries with no role, and keep the real options out of sight for screen readers. */
function drawnChoices(control: Element): Choice<Element>[] {
  const { left, right, top, bottom } = rectOf(control);
  const popup = [bottom + 24, top - 24].map((y) => popupOf(elementAt((left + right) / 2, y), control)).find(Boolean);
  const leaves = popup
    ? queryDeep("*", popup).filter((each) => each.childElementCount === 0 && each.textContent?.trim())
    : [];
  return leaves.filter(isSeen).map((option) => ({ option, label: squash(option.textContent ?? ""), value: null }));
}

function describeOption(option: Element, control: Element): Omit<FoundOption, "certain"> {
  const marks = [...lineage(option)]
    .slice(0, 3)
    .map((each) => aria(each, "aria-checked") ?? aria(each, "aria-selected"));
  const mark = marks.find(Boolean);
  const toggles = closest(option, (each) => matches(each, "[aria-multiselectable=true],[role=menuitemcheckbox]"));
  // A menu's item may only open the next menu.
  const tells = mark && (mark === "true" || !matches(option, "[role^=menuitem]"));
  // On the highlighted option of a popup, the mark may mean no more than that.
  const highlighted = !isWithin(option, control) && referenced(control, "aria-activedescendant").includes(option);
  // The middle of an open branch lies among its children.
  const row = option.querySelector(":scope > :first-child:not([role=group]):has(~ [role=group])") ?? option;
  return { id: idFor(row), marked: tells ? mark === "true" : undefined, toggles: !!toggles && !highlighted };
}

export function findOption(id: number, label: string, first: boolean): FoundOption | Obstacle {
  const control = peek(id);
  if (!control) return { obstacle: "stale" };
  const namer = new Namer();
  let choices: Choice<Element>[] = optionsOf(control, first).map((option) => ({
    option,
    label: namer.nameOf(option, "option"),
    // A name can hold more than the words that show, such as the label of an icon.
    value: attr(option, "data-value") ?? attr(option, "value") ?? squash(option.textContent ?? ""),
  }));
  if (choices.length === 0 && attr(control, "aria-expanded") === "true") choices = drawnChoices(control);
  last = { control, option: choices[0]?.option };
  const option = pick(choices, label);
  if (!option) return noOption(choices);
  const labelled = choices.some(
    (each) => each.option === option && each.label.toLowerCase() === squash(label).toLowerCase(),
  );
  return {
    ...describeOption(option, control),
    certain: labelled && matches(control, `${OWNING},[aria-expanded=true]`),
  };
}

export function turnOptions(toStart: boolean): boolean {
  const scroller = scrollerOf(last?.option ?? null, true);
  if (!last || !scroller || isWithin(parentOf(last.control), scroller)) return false;
  const { scrollTop, clientHeight } = scroller;
  scroller.scrollTo({ top: toStart ? 0 : scrollTop + clientHeight, behavior: "instant" });
  noteScroll();
  return scroller.scrollTop !== scrollTop;
}
