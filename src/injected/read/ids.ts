/** Ids for elements. An id ends when its element goes, or comes to stand for something else. */
import { attr, isWithin } from "../dom.ts";
import { rowKey, sameName, sameRow } from "./meaning.ts";
import { Namer } from "./names.ts";
import { CONTROLS, roleOf, TEXT_FIELDS } from "./roles.ts";
import { isMarkedRow, neighbourOf, type Row, RowFinder, rowTexts } from "./rows.ts";

interface Meaning {
  name: string;
  /** A link's address, without the query and the fragment, which pages often rewrite. */
  address: string | null;
  href: string | null;
  row: Row | undefined;
}

interface Entry extends Meaning {
  id: number;
  element: Element;
  role: string;
  /** Its name was made with pseudo-elements. To compare another with it, that has to be made the same way. */
  generates: boolean;
}

/** Roles whose words are read from their content, and tell what they stand for. */
const KNOWN_BY_CONTENT = new Set(["row", "listitem", "clickable", "draggable", "hoverable"]);

const byElement = new WeakMap<Element, Entry>();
const byId = new Map<number, Entry>();
let lastId = 0;
let sweepAt = 1000;
/** Since the last reading. */
const actedOn = new Set<Element>();

function isInSameRow(element: Element, before: Row, found: Row): boolean {
  // Which box is taken for the row can depend on what was read just before, and boxes differ in their texts.
  const stayed = found.element !== before.element && isWithin(element, before.element);
  const now = stayed ? { element: before.element, texts: rowTexts(before.element) } : found;
  if (before.texts.join() === now.texts.join()) return true;
  const neighbour = neighbourOf(now.element);
  const keyIsShared = !!neighbour && rowKey(rowTexts(neighbour)).join() === rowKey(now.texts).join();
  return sameRow(before.texts, now.texts, keyIsShared);
}

function hasSameMeaning(entry: Entry, now: Meaning): boolean {
  const acted = actedOn.has(entry.element);
  if (entry.address !== now.address && !acted) return false;
  if (entry.name !== now.name && !sameName(entry.name, now.name, { acted, field: TEXT_FIELDS.has(entry.role) })) {
    return false;
  }
  if (now.address && entry.href === now.href) return true;
  return !entry.row || !now.row || isInSameRow(entry.element, entry.row, now.row);
}

/** The element's id: the one that it had, unless its meaning has changed. */
export function idOf(element: Element, role: string, name: string, rows: RowFinder, generates: boolean): number {
  const href = role === "link" ? attr(element, "href") : null;
  const address = href && !/^(#$|#!|javascript:)/.test(href) ? href.replace(/[?#].*/, "") : null;
  const byContent = KNOWN_BY_CONTENT.has(role);
  const control = CONTROLS.has(role);
  // What a link stands for is told by its address, unless that may be in the query or the fragment.
  const told = !!address && address === href;
  const row = (control && !told) || byContent ? rows.rowOf(element) : undefined;
  const ownText = byContent && !isMarkedRow(element) ? rowTexts(element)[0] : "";
  const now = { name: control ? name : (ownText ?? ""), address, href, row };
  const known = byElement.get(element);
  if (known && byId.has(known.id) && (known.role !== role || hasSameMeaning(known, now))) {
    return Object.assign(known, now, { role, generates }).id;
  }
  if (known) byId.delete(known.id);
  const entry = { id: ++lastId, element, role, generates, name: now.name, address, href, row };
  byElement.set(element, entry);
  byId.set(entry.id, entry);
  return entry.id;
}

/** An id for an element that was reached outside a reading. */
export function idFor(element: Element): number {
  const { role = roleOf(element), generates = true } = byElement.get(element) ?? {};
  const name = CONTROLS.has(role) ? new Namer(generates).nameOf(element, role) : "";
  return idOf(element, role, name, new RowFinder(), generates);
}

/** The element behind an id, whatever it has come to mean. */
export function peek(id: number): Element | undefined {
  const element = byId.get(id)?.element;
  return element?.isConnected ? element : undefined;
}

/** The element behind an id, unless the id is stale. */
export function resolve(id: number): Element | undefined {
  const element = peek(id);
  // A hidden element has no name to compare.
  return element && (!element.checkVisibility({ visibilityProperty: true }) || idFor(element) === id)
    ? element
    : undefined;
}

export function noteActedOn(element: Element): void {
  actedOn.add(element);
}

/** Ends a reading. Lets go of elements that have left the document. */
export function sweepIds(): void {
  actedOn.clear();
  if (byId.size < sweepAt) return;
  for (const [id, { element }] of byId) if (!element.isConnected) byId.delete(id);
  sweepAt = byId.size * 2 + 1000;
}
