/** Reads the document, and answers questions about the last reading. */
import { attr, closest, inViewport, isElement, isWithin, parentOf, rectOf, runsCallbacks } from "../dom.ts";
import type { Reading, ReadOptions, Unchanged, View, WireLine } from "../protocol.ts";
import { allAnimations, takeChanges } from "../watch/changes.ts";
import { takeFleeting } from "../watch/fleeting.ts";
import { askHook } from "../watch/report.ts";
import { idFor, peek, sweepIds } from "./ids.ts";
import { isItem, type Line } from "./lines.ts";
import { Memo } from "./memo.ts";
import { TreeStyles } from "./styles.ts";
import { Walker } from "./walk.ts";

/** Below this many elements, reading everything is as quick as remembering. */
const SMALL_PAGE = 500;
/** Up to this many, a page on which anything has happened is read from scratch. */
const LARGE_PAGE = 2_500;

let serial = 0;
let last: Line[] = [];
/** What the memo's lines were read under. */
let memoKey = "";
/** Nothing has happened since the last reading from scratch. */
let untouched = false;

function encode(lines: readonly Line[], reuse: boolean): (WireLine | Unchanged)[] {
  const wire: (WireLine | Unchanged)[] = [];
  let run: Unchanged | undefined;
  lines.forEach((line, index) => {
    const { sentAt } = line;
    if (!reuse || sentAt === undefined || last[sentAt] !== line) {
      run = undefined;
      wire.push([line.depth, ...line.parts]);
    } else if (run && run.from + run.count === sentAt) {
      run.count++;
    } else {
      run = { from: sentAt, count: 1 };
      wire.push(run);
    }
    line.sentAt = index;
  });
  return wire;
}

export function read(options: ReadOptions): Reading {
  const whole = options.scope === undefined && !options.urls && !options.flatRows;
  const root = options.scope === undefined ? document.documentElement : peek(options.scope);
  const styles = new TreeStyles(document);
  let memo: Memo | undefined;
  if (whole) {
    const changes = takeChanges();
    const key = `${styles.version} ${askHook()?.shadows} ${innerWidth} ${innerHeight} ${location.hash}`;
    const size = document.getElementsByTagName("*").length;
    const still = allAnimations().length === 0;
    untouched &&= still && !changes.acted && changes.touched.size === 0;
    const trusted =
      options.since === serial &&
      key === memoKey &&
      !changes.sweeping &&
      (untouched || (!options.thorough && size > LARGE_PAGE));
    if (!trusted) untouched = still;
    const remembers = runsCallbacks() && size > SMALL_PAGE;
    memo = remembers ? new Memo(trusted ? changes : undefined) : undefined;
    memoKey = remembers ? key : "";
  }
  const walker = new Walker(options, memo);
  if (root) walker.walk(root, options.scope === undefined ? styles : undefined);
  const { lines } = walker.out;
  const wire = encode(lines, whole && options.since === serial);
  const fleeting = whole ? takeFleeting(last) : [];
  last = lines;
  sweepIds();
  return {
    serial: ++serial,
    title: document.title,
    lines: wire,
    cut: walker.cut,
    fleeting,
  };
}

const elementOf = (anchor: Node): Element | null => (isElement(anchor) ? anchor : parentOf(anchor));

function isInView({ anchor }: Line): boolean {
  const element = elementOf(anchor);
  if (!element) return false;
  const rect = rectOf(element);
  if (element === anchor || (rect.height > 0 && (!inViewport(rect) || rect.height < innerHeight)))
    return inViewport(rect);
  const range = new Range();
  range.selectNode(anchor);
  return inViewport(range.getBoundingClientRect());
}

/** The dialog, or the bare overlay, that lies over the middle of the viewport. */
function openModal(): Element | null {
  const dialogs = last.filter(({ parts: [part] }) => isItem(part) && part.role.endsWith("dialog"));
  const dialog = dialogs.findLast((line) => /modal/.test((line.parts[0] as { states?: string }).states ?? ""));
  const marked = (dialog ?? dialogs.findLast(isInView))?.anchor;
  if (marked) return marked as Element;
  const middle = document.elementFromPoint(innerWidth / 2, innerHeight / 2);
  const overlay = closest(middle, (each) => getComputedStyle(each).position === "fixed");
  return overlay && attr(overlay, "role") !== "main" && !overlay.querySelector("main") ? overlay : null;
}

export function view(): View {
  const modal = openModal();
  const found: View = { inView: [], modal: [] };
  last.forEach((line, index) => {
    if (modal && isWithin(elementOf(line.anchor), modal)) found.modal.push(index);
    if (isInView(line)) found.inView.push(index);
  });
  return found;
}

export function pin(indexes: number[]): (number | null)[] {
  return indexes.map((index) => {
    const anchor = last[index]?.anchor;
    const element = anchor && elementOf(anchor);
    return element ? idFor(element) : null;
  });
}
