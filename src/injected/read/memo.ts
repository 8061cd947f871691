/**
 * Lets an action on a large page cost what changed. A block keeps its lines from the last reading when nothing in it
 * mutated, no ancestor's attributes did, its size is the same, and it lies outside the viewport. The last two catch
 * what CSS changes without a mutation.
 */
import { inViewport, lineage, rectOf } from "../dom.ts";
import type { Changes } from "../watch/changes.ts";
import type { Line, LineWriter } from "./lines.ts";

interface Block {
  lines: Line[];
  depth: number;
  width: number;
  height: number;
  /** Blocks of an earlier generation predate a change that may have touched anything. */
  generation: number;
}

const MAX_UNMEASURED_RUN = 256;
const FEW_ELEMENTS = 10;

const blocks = new WeakMap<Element, Block>();
/** Scripts set these properties without any mutation. */
const fieldStates = new Map<HTMLInputElement, string>();
/** Fixed boxes that are not displayed. A style alone can show one, far from the block that holds it. */
const hiddenLayers = new Set<Element>();
let generation = 0;

const stateOf = (field: HTMLInputElement): string => `${field.checked}${field.indeterminate}${field.value}`;

const hasSize = (rect: DOMRect, block: Block | undefined): boolean =>
  rect.width === block?.width && rect.height === block.height;

export class Memo {
  private readonly dirty = new Set<Element>();
  private readonly restyled: ReadonlySet<Element>;
  /** How many enclosing elements were restyled. */
  private distrust = 0;
  /** Counts content that can change unseen. A block that holds any is not kept. */
  private volatile = 0;
  private readonly dependent = new Set<Element>();
  private steadyParent = false;
  private crowded = false;
  private unmeasured = 0;
  private visited = 0;

  /** With no `changes`, everything is read anew. */
  constructor(changes: Changes | undefined) {
    this.restyled = changes?.restyled ?? new Set();
    if (!changes) {
      generation++;
      fieldStates.clear();
      hiddenLayers.clear();
      return;
    }
    for (const element of changes.touched) this.soil(element);
    for (const [field, state] of fieldStates) {
      if (!field.isConnected) fieldStates.delete(field);
      else if (stateOf(field) !== state) this.soil(field);
    }
    for (const layer of hiddenLayers) {
      if (getComputedStyle(layer).display !== "none" && hiddenLayers.delete(layer)) this.soil(layer);
    }
  }

  /** A fixed box is in view, or comes into it, wherever its block lies. */
  noteLayer(layer: Element, displayed: boolean): void {
    if (displayed) this.noteVolatile();
    else hiddenLayers.add(layer);
  }

  noteField(field: Element): void {
    fieldStates.set(field as HTMLInputElement, stateOf(field as HTMLInputElement));
  }

  noteVolatile(): void {
    this.volatile++;
  }

  /** The block's lines depend on its siblings, so they are kept only as part of their parent's. */
  noteDependent(element: Element): void {
    this.dependent.add(element);
  }

  /** Runs `write`, which reads an element that is not a block. */
  inline(element: Element, write: () => void): void {
    this.visited++;
    const restyled = Number(this.restyled.has(element));
    this.distrust += restyled;
    write();
    this.distrust -= restyled;
  }

  /** Writes the element's lines from memory, if they still hold. */
  recall(element: Element, out: LineWriter): boolean {
    const known = blocks.get(element);
    if (known?.generation !== generation || known.depth !== out.depth) return false;
    if (this.distrust > 0 || this.dirty.has(element)) return false;
    if (this.unmeasured > 0) {
      this.unmeasured--;
    } else {
      const rect = rectOf(element);
      if (!hasSize(rect, known) || rect.height === 0 || inViewport(rect)) return false;
      // In a long list that kept its size, entries far from the viewport need not be measured one by one.
      const distance = Math.max(rect.top - innerHeight, -rect.bottom);
      if (this.steadyParent) this.unmeasured = Math.min(Math.floor(distance / rect.height / 4), MAX_UNMEASURED_RUN);
    }
    this.visited += FEW_ELEMENTS;
    out.restore(known.lines);
    return true;
  }

  /** Runs `write`, which reads a block, and remembers its lines. */
  block(element: Element, out: LineWriter, write: () => void): void {
    const { volatile, steadyParent, crowded, visited } = this;
    const start = out.lines.length;
    const children = element.childElementCount;
    this.steadyParent = children > MAX_UNMEASURED_RUN && hasSize(rectOf(element), blocks.get(element));
    this.crowded = children > FEW_ELEMENTS;
    this.unmeasured = 0;
    this.inline(element, write);
    out.endLine();
    this.steadyParent = steadyParent;
    this.crowded = crowded;
    this.unmeasured = 0;
    // Measuring a small block among few others costs more than reading it again.
    if (!crowded && this.visited - visited <= FEW_ELEMENTS) {
      blocks.delete(element);
      return;
    }
    const { width, height } = rectOf(element);
    const kept = volatile === this.volatile && !this.dependent.has(element);
    const lines = kept ? out.lines.slice(start) : [];
    blocks.set(element, { lines, depth: out.depth, width, height, generation: kept ? generation : -1 });
  }

  private soil(element: Element): void {
    for (const each of lineage(element)) {
      if (this.dirty.has(each)) return;
      this.dirty.add(each);
    }
  }
}
