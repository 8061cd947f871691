/** What the walk hands to those who write an element's lines. */
import type { Item, ReadOptions } from "../protocol.ts";
import type { Affordance } from "./affordances.ts";
import { idOf } from "./ids.ts";
import { LineWriter } from "./lines.ts";
import type { Memo } from "./memo.ts";
import { Namer } from "./names.ts";
import { RowFinder } from "./rows.ts";
import { describe } from "./states.ts";

/** One visible element. */
export interface Visit {
  element: Element;
  tag: string;
  role: string;
  style: CSSStyleDeclaration;
  affordance: Affordance | undefined;
  /** The directions in which it can be scrolled. */
  more: string[] | undefined;
  /** Writes what is inside it. */
  content(): void;
}

/** The tools of one reading. */
export class Pen {
  readonly out = new LineWriter();
  readonly namer = new Namer();
  private readonly rows = new RowFinder();

  constructor(
    readonly options: ReadOptions,
    readonly memo: Memo | undefined,
  ) {}

  nameOf({ element, role, style }: Visit): string {
    return this.namer.nameOf(element, role, style);
  }

  /** The element as an item with an id. */
  item(element: Element, role: string, name: string): Item {
    const item = describe(element, role, name);
    item.id = idOf(element, role, name, this.rows, this.namer.generates);
    return item;
  }
}

export function addStates(item: Item, ...states: (string | false | undefined)[]): void {
  const all = [item.states, ...states].filter(Boolean).join(" ");
  if (all) item.states = all;
}

/** For comparing words whatever their spacing and letter case. */
export const compact = (text: string): string => text.replace(/\s+/g, "").toLowerCase();
