/** Finds the row that gives a control its meaning, such as the order that a "Delete" button belongs to. */
import { attr, firstChild, isElement, isText, nextSibling, parentOf, tagOf } from "../dom.ts";

const ROW_ROLES = new Set(["row", "listitem", "article"]);
const NOT_ROW_TEXT = new Set(["button", "select", "textarea", "script", "style", "time", "svg"]);
const INLINE_TAGS = new Set(["b", "strong", "i", "em", "code", "mark"]);
const KEY_ATTRIBUTES = ["data-id", "data-key", "data-row-key"];
const MAX_LEVELS = 6;
const MAX_TEXTS = 8;
const MAX_NODES = 80;

export const neighbourOf = (row: Element): Element | null => row.nextElementSibling ?? row.previousElementSibling;

export const isMarkedRow = (element: Element, tag: string = tagOf(element)): boolean =>
  tag === "tr" || tag === "li" || ROW_ROLES.has(attr(element, "role") ?? "");

/** A plain box is a row when the box beside it holds the same control. */
function repeats(box: Element, control: Element): boolean {
  if (control.id && control instanceof HTMLInputElement && control.type !== "checkbox") return false; // Its label tells.
  const neighbour = neighbourOf(box);
  if (!neighbour) return box.childElementCount > 1 && /row|item|card/i.test(attr(box, "class") ?? "");
  if (tagOf(neighbour) !== tagOf(box) || neighbour.childElementCount !== box.childElementCount) return false;
  const twins = neighbour.getElementsByTagName(tagOf(control));
  for (let at = 0; at < 8; at++) {
    const twin = twins[at];
    if (!twin) break;
    const sameKind = attr(twin, "type") === attr(control, "type") && attr(twin, "name") === attr(control, "name");
    if (sameKind && twin.textContent === control.textContent) return true;
  }
  return false;
}

/** The first few texts of a row, without those of its buttons and steppers. */
export function rowTexts(row: Element): string[] {
  const texts: string[] = [];
  let budget = MAX_NODES;
  let joins = false;
  const visit = (parent: Element): void => {
    for (let node = firstChild(parent); node && texts.length < MAX_TEXTS && budget-- > 0; node = nextSibling(node)) {
      if (isText(node)) {
        const text = node.data.trim().slice(0, 120);
        if (!text) continue;
        texts.push(joins ? `${texts.pop()} ${text}` : text);
        joins = true;
      } else if (isElement(node)) {
        const tag = tagOf(node);
        const before = node.previousElementSibling;
        const stepper = before && tagOf(before) === "button" && /^\s*\d+\s*$/.test(node.textContent ?? "");
        if (NOT_ROW_TEXT.has(tag) || stepper) continue;
        // "Order <span>12</span>" is one text, while two spans side by side are two.
        joins &&= INLINE_TAGS.has(tag) || (tag === "span" && !before);
        visit(node);
        joins &&= INLINE_TAGS.has(tag);
      }
    }
  };
  visit(row);
  for (const name of KEY_ATTRIBUTES) {
    const key = attr(row, name);
    if (key) texts.unshift(`#${key}`);
  }
  return texts;
}

export interface Row {
  element: Element;
  texts: string[];
}

/** Looks up rows during one reading. The controls of a row come one after another, so the last row is kept. */
export class RowFinder {
  private last: Row | undefined;

  rowOf(control: Element): Row | undefined {
    let box: Element | null = control;
    for (let level = 0; box && level <= MAX_LEVELS; level++, box = parentOf(box)) {
      if (box === this.last?.element) return this.last;
      const tag = tagOf(box);
      if (tag === "body") break;
      if (!isMarkedRow(box, tag) && (level === 0 || tag === "td" || !repeats(box, control))) continue;
      const texts = rowTexts(box);
      if (texts.length === 0) continue;
      this.last = { element: box, texts };
      return this.last;
    }
    return undefined;
  }
}
