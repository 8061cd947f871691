/** What crosses between Porthole and its in-page script. Plain data only: this file is read by both sides. */

/** One element of a snapshot. `role` and `states` come from fixed word lists; all other strings are the page's. */
export interface Item {
  role: string;
  /** Names the element within its document. The session turns it into a ref. */
  id?: number;
  name?: string;
  level?: number;
  states?: string;
  value?: string;
  /** Visible words that the name does not hold. */
  text?: string;
  hint?: string;
  url?: string;
  /** The key of the child frame that this element shows. */
  frame?: string;
}

export const CELL_BREAK = 0;
export type Part = string | Item | typeof CELL_BREAK;
export type WireLine = [depth: number, ...parts: Part[]];
/** Stands for a run of lines of the previous reading. */
export type Unchanged = { from: number; count: number };

export interface ReadOptions {
  /** Read this element alone. */
  scope?: number;
  urls?: boolean;
  /** Put every table row on one line, whatever its cells hold. */
  flatRows?: boolean;
  /** The reading that the caller holds. Parts of a large page that it still describes are not read again. */
  since?: number;
  /** Trust that reading only if nothing at all has happened on the page since it was made from scratch. */
  thorough?: boolean;
}

export interface Reading {
  serial: number;
  title: string;
  lines: (WireLine | Unchanged)[];
  /** The page has more elements, or deeper nesting, than is read. */
  cut: boolean;
  /** Messages that appeared and went away since the action began. */
  fleeting: string[];
}

/** Indexes into the last reading. */
export interface View {
  inView: number[];
  modal: number[];
}

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

export interface ShownBox extends Box {
  /** The pane that it scrolls in hides the rest. */
  cut: boolean;
}

export type ObstacleKind =
  | "stale"
  | "hidden"
  | "disabled"
  | "readonly"
  | "moving"
  | "covered"
  | "unreachable"
  | "inert"
  | "native-option"
  | "not-editable"
  | "not-checkable"
  | "not-selectable"
  | "no-option"
  | "one-option"
  | "bad-value"
  | "no-focus";

/** Why an element cannot be acted on now. */
export interface Obstacle {
  obstacle: ObstacleKind;
  /** What covers it, or the options that it does have. */
  items?: Item[];
  /** The form of value that it takes. */
  format?: string;
}

export interface AimOptions {
  /** The element has to be enabled, and the press is checked when it arrives. */
  press: boolean;
  /** Watch it for a frame to see that it stands still. */
  patient: boolean;
}

export interface Aim extends Point {
  scrolled: boolean;
}

/** `unheard`: the document cannot tell, as it runs no script, or the press is for a frame inside it. */
export type PressOutcome = "hit" | "missed" | "none" | "unheard";

export type FieldKind = "text" | "picker" | "toggle" | "select" | "choice" | "slider" | "file" | "other";

export interface FieldState {
  kind: FieldKind;
  disabled: boolean;
  checked?: boolean;
  radio?: boolean;
  /** A text field with a list of suggestions. */
  combobox?: boolean;
  /** It is for a search, which choosing a suggestion would start. */
  searches: boolean;
}

/** A field that has the focus, with its content selected. */
export interface ReadyField {
  empty: boolean;
  /** The page listens to its keys, or it is one of several boxes, or no text field at all. */
  needsKeys: boolean;
  /** A rich-text or code editor, which keeps its own model of the selection and the text. */
  editor: boolean;
  /** The editor draws its text itself, so the field only relays keys, and holds nothing to select or check. */
  relay?: boolean;
}

export interface TypedValue {
  /** `formatted`: the same letters and digits, as a mask leaves them. */
  verdict: "same" | "formatted" | "changed" | "rejected" | "unknown";
  /** Left out for secret fields. */
  value?: string;
}

export interface LastStep {
  /** The key that takes a field the rest of the way to its value. */
  key?: string;
}

export interface FoundOption {
  id: number;
  /** It is marked as selected, which in some lists means only that it is highlighted. Unset: it has no such mark. */
  marked?: boolean;
  /** The list says that it takes several, so a press on a marked option would take that one out. */
  toggles: boolean;
  /** It was found by its label, not its value, and the control says that it has a list. */
  certain: boolean;
}

export type Direction = "up" | "down" | "left" | "right";

export interface ScrollResult {
  moved: boolean;
  /** How far along its range the scroller now is, from 0 to 100. */
  percent: number;
  /** Nothing was moved, as it is for the child frame with this key to scroll. */
  frame?: string;
}

export interface Calm {
  /** Nothing that the action started in this document is still running. */
  quiet: boolean;
  /** Addresses requested by code that was running before the action. */
  background: string[];
  /** Addresses whose responses the page has, but does not read. The browser may never report their end. */
  unread: string[];
  /** The document looks like an app that has yet to show its content. */
  unfinished: boolean;
  /** A link with `download` was followed, which the browser reports only once the server has answered. */
  downloading: boolean;
}

export interface Picture {
  id: number;
  url: string;
  alt: string;
  width: number;
  height: number;
}

export interface Metrics {
  viewport: Box;
  page: Box;
}

/** The calls that the in-page script answers, in every engine. */
export interface PageApi {
  ping(): true;
  title(): string;
  read(options: ReadOptions): Reading;
  /** Like `read`, but null if the driver first has to search what was added. */
  readIfSearched(options: ReadOptions): Reading | null;
  view(): View;
  /** Gives ids to the elements that hold the given lines of the last reading. */
  pin(lines: number[]): (number | null)[];
  /** The ids of up to two matches, or null for a selector that does not parse. */
  query(selector: string): number[] | null;
  focused(): Item | null;
  pictures(): Picture[];
  metrics(): Metrics;
  box(id: number): ShownBox | Obstacle;
  /** Converts a point in a child frame's viewport to this document's. */
  fromFrame(frame: string, point: Point): Point | Obstacle;

  aim(id: number, options: AimOptions): Promise<Aim | Obstacle>;
  /** Like `fromFrame`, and checks that a press there would reach the frame. */
  aimThrough(frame: string, point: Point, press: boolean): Point | Obstacle;
  pressOutcome(): PressOutcome;
  nextFrame(): Promise<void>;
  field(id: number): FieldState | Obstacle;
  /** `again`: a second try, which is judged against what the field held before the first. */
  focusField(id: number, secret: boolean, again?: boolean): ReadyField | Obstacle;
  /** `field`, `aim` and `focusField` at once. Null unless it is a text field of the top document that is ready now. */
  focusIfReady(id: number, secret: boolean): Promise<ReadyField | Obstacle | null>;
  paste(id: number, text: string): boolean;
  typedValue(id: number, wanted: string): TypedValue;
  /** `whole`: leave no step to a key. */
  setValue(id: number, value: string, whole: boolean): LastStep | Obstacle;
  selectOptions(id: number, values: string[]): Obstacle | null;
  isSelected(id: number, values: string[]): boolean;
  /** `first`: nothing has been done yet to open the list. */
  findOption(id: number, label: string, first: boolean): FoundOption | Obstacle;
  /** Scrolls the list that `findOption` last looked in, by a view or to its start. Says whether it moved. */
  turnOptions(toStart: boolean): boolean;
  sliderValue(id: number): number | null;
  scroll(id: number | null, direction: Direction | null, intoFrames: boolean): ScrollResult | Obstacle;

  shield(raised: boolean): boolean;
  blankFrames(keys: string[]): boolean;

  /** What the fields hold that a person has typed into. From then on they are secret. */
  typedByPerson(moment: "key" | "press" | "end"): string[];

  beginAction(): void;
  settle(limitMs: number): Promise<Calm>;
  /** Resolves when the document next changes, or at the limit. */
  nextChange(limitMs: number): Promise<void>;
}

export const isItem = (part: Part | undefined): part is Item => typeof part === "object";

/** The name of the script's global in the isolated world. */
export const API_GLOBAL = "porthole";

/** Events whose listeners tell what an element is for. */
export const LISTENER_KINDS: Readonly<Record<string, Listener>> = {
  click: "click",
  dblclick: "click",
  contextmenu: "click",
  mousedown: "click",
  mouseup: "click",
  pointerdown: "click",
  pointerup: "click",
  mouseenter: "hover",
  mouseover: "hover",
  pointerenter: "hover",
  pointerover: "hover",
  drop: "drop",
  keydown: "keys",
  keypress: "keys",
  keyup: "keys",
  wheel: "wheel",
};
export type Listener = "click" | "hover" | "drop" | "keys" | "wheel";

/** Frameworks listen for every event on their root. That makes the root no control. */
const MAX_EVENT_TYPES = 20;

export function listenerKinds(heard: ReadonlySet<string>): Listener[] {
  const kinds = Object.entries(LISTENER_KINDS).flatMap(([type, kind]) => (heard.has(type) ? kind : []));
  return heard.size <= MAX_EVENT_TYPES ? [...new Set(kinds)] : [];
}

/** What a driver found that the script cannot see: one entry for each node that it hands over. */
export type Finding = { listeners: Listener[] } | { closedRoot: true } | { frame: string };
