/** Ids for elements. An id ends when its element goes, or comes to stand for something else. */
import { attr } from "../dom.ts";
import { rowKey, sameName, sameRow } from "./meaning.ts";
import { Namer } from "./names.ts";
import { CONTROLS, roleOf, TEXT_FIELDS } from "./roles.ts";
import { neighbourOf, RowFinder, rowTexts } from "./rows.ts";

interface Meaning {
  name: string;
  address: string | null;
  row: string[] | undefined;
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
let lastActedOn: Element | undefined;

function hasSameMeaning(entry: Entry, now: Meaning, row: Element | undefined): boolean {
  const acted = entry.element === lastActedOn;
  if (entry.address !== now.address && !acted) return false;
  if (entry.name !== now.name && !sameName(entry.name, now.name, { acted, field: TEXT_FIELDS.has(entry.role) })) {
    return false;
  }
  if (!entry.row || !now.row || entry.row.join() === now.row.join()) return true;
  const neighbour = row && neighbourOf(row);
  const keyIsShared = !!neighbour && rowKey(rowTexts(neighbour)).join() === rowKey(now.row).join();
  return sameRow(entry.row, now.row, keyIsShared);
}

/** The element's id: the one that it had, unless its meaning has changed. */
export function idOf(element: Element, role: string, name: string, rows: RowFinder, generates: boolean): number {
  const href = role === "link" ? attr(element, "href") : null;
  const address = href && !/^(#$|#!|javascript:)/.test(href) ? href.replace(/[?#].*/, "") : null;
  const byContent = KNOWN_BY_CONTENT.has(role);
  const control = CONTROLS.has(role);
  const row = (control && !address) || byContent ? rows.rowOf(element) : undefined;
  const ownText = byContent && row?.element !== element ? rowTexts(element)[0] : "";
  const now = { name: control ? name : (ownText ?? ""), address, row: row?.texts };
  const known = byElement.get(element);
  if (known && byId.has(known.id) && (known.role !== role || hasSameMeaning(known, now, row?.element))) {
    return Object.assign(known, now, { role, generates }).id;
  }
  if (known) byId.delete(known.id);
  const entry = { id: ++lastId, element, role, generates, name: now.name, address, row: now.row };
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

export function noteActedOn(element: Element | undefined): void {
  lastActedOn = element;
}

/** Lets go of elements that have left the document. */
export function sweepIds(): void {
  if (byId.size < sweepAt) return;
  for (const [id, { element }] of byId) if (!element.isConnected) byId.delete(id);
  sweepAt = byId.size * 2 + 1000;
}
