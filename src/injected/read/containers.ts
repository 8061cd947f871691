/** Writes the elements that hold others, and drops those that would say nothing. */
import { attr, rectOf, squash } from "../dom.ts";
import { writeImage } from "./controls.ts";
import { hintOf } from "./hints.ts";
import { isActionable, isItem, isPlainText, type Line, textOf } from "./lines.ts";
import { NAMED_CONTAINERS, TABLES, TEXT_FIELDS } from "./roles.ts";
import { addStates, compact, type Pen, type Visit } from "./visit.ts";

/** Containers whose short text reads best as their name. */
const NAMED_BY_TEXT = /^(heading|columnheader|alert|status|tooltip|timer|clickable|draggable|droppable|hoverable)$/;
/** Containers for which a response to the pointer is news. Any widget has listeners. */
const SHOWS_AFFORDANCE = /^(listitem|article|heading|columnheader|rowheader|alert|status)$/;
const MAX_FOLDED_LINES = 4;
/** With more controls, a box that has a listener but no pointer cursor is a panel, not a card to click. */
const MAX_CARD_CONTROLS = 3;

const isLink = ({ parts }: Line): boolean => parts.length === 1 && isItem(parts[0]) && parts[0].role === "link";
const hasOwnWords = ({ parts }: Line): boolean =>
  parts.some((part) =>
    isItem(part) ? part.role === "heading" || part.role === "img" : /[\p{L}\p{N}]/u.test(part || ""),
  );

/** Writes a list entry's content without a line for the entry, where that loses nothing. */
function unwrapEntry({ out }: Pen, entry: Element, inside: Line[]): boolean {
  if (inside.filter((line) => line.depth === out.depth + 1).length <= 1) {
    out.restore(inside, 1);
  } else if (entry.querySelector(":scope > :is(ul, ol)")) {
    // Its first line stands for it, with the inner list below.
    out.restore(inside.slice(0, 1), 1);
    out.restore(inside.slice(1));
  } else if (inside.every(isLink)) {
    out.restore(inside, 1);
  } else {
    return false;
  }
  return true;
}

/** Whether a box that responds to the pointer does so only on behalf of the controls inside it. */
function onlyServesControls({ style }: Visit, inside: Line[]): boolean {
  const controls = inside.filter(isActionable);
  if (controls.length > MAX_CARD_CONTROLS && style.cursor !== "pointer") return true;
  const isField = ({ parts: [part] }: Line): boolean => isItem(part) && TEXT_FIELDS.has(part.role);
  return (
    controls.length > 0 && (!inside.some(hasOwnWords) || (inside.length <= MAX_FOLDED_LINES && controls.some(isField)))
  );
}

const onlyWraps = (inside: Line[], name: string): boolean =>
  inside.length === 1 && inside.every(isActionable) && textOf(inside) === name;

export function writeContainer(pen: Pen, visit: Visit, role: string, statedName: string): void {
  const { element, more = [] } = visit;
  const { out } = pen;
  const inside = out.capture(visit.content);
  const pointable = role === visit.affordance;
  const affordance = SHOWS_AFFORDANCE.test(role) || visit.affordance === "droppable" ? visit.affordance : undefined;
  if (inside.length === 0) {
    const sizable = (): boolean => Math.min(rectOf(element).width, rectOf(element).height) > 1;
    const opens = visit.affordance && /^(menu|listbox)$/.test(role);
    if (!(pointable || affordance || opens || (statedName && /^(group|region)$/.test(role))) || !sizable()) return;
  }
  if (role === "listitem" && !affordance && more.length === 0 && unwrapEntry(pen, element, inside)) return;
  if (
    /^(click|hover)able$/.test(role) &&
    (statedName ? onlyWraps(inside, statedName) : onlyServesControls(visit, inside))
  ) {
    out.restore(inside, 1);
    return;
  }

  const short = inside.length <= MAX_FOLDED_LINES && inside.every(isPlainText) && !/\n|^ /.test(textOf(inside));
  const text = short ? squash(textOf(inside)) : "";
  const folds =
    short && (statedName ? compact(statedName).includes(compact(text)) : NAMED_BY_TEXT.test(role) || !!affordance);
  const item = pen.item(element, role, statedName || (folds ? text : ""));
  const partial = TABLES.has(role) && Number(attr(element, "aria-rowcount")) > inside.length;
  addStates(item, !pointable && affordance, partial && "partial", more.length > 0 && `scrollable more=${more.join()}`);
  if (more.length > 0) pen.memo?.noteVolatile();
  if (!item.name && inside.length === 0) item.hint = hintOf(element);
  const [first] = inside;
  const sharesLine = !folds && role === "heading" && inside.length === 1 && first;
  out.line(sharesLine ? [item, ...first.parts] : [item], element);
  if (folds || sharesLine) return;
  out.restore(first && isPlainText(first) && textOf([first]) === statedName ? inside.slice(1) : inside);
}

/** An element with no role of its own gets a line only if it has a name, scrolls, or responds to the pointer. */
export function writePlain(pen: Pen, visit: Visit): void {
  const { element, role, affordance, more, tag } = visit;
  const nameable =
    NAMED_CONTAINERS.has(role) || tag === "svg" || (attr(element, "aria-label") !== null && tag !== "body");
  const name = nameable ? pen.nameOf(visit) : "";
  if (affordance && !more?.length) writeContainer(pen, visit, affordance, name);
  else if (name && tag === "svg") writeImage(pen, visit);
  else if (name || more?.length) writeContainer(pen, visit, NAMED_CONTAINERS.has(role) ? role : "group", name);
  else visit.content();
}
