/** Walks the flat tree, and decides for each node whether a person could see it. */
import { attr, childrenOf, isElement, isText, isWithin, parentOf, rootOf, shadowOf, tagOf } from "../dom.ts";
import type { ReadOptions } from "../protocol.ts";
import { observeRoot } from "../watch/changes.ts";
import { type Affordance, affordanceOf, partAffordanceOf } from "./affordances.ts";
import { writeContainer, writePlain } from "./containers.ts";
import { writeControl, writeEmbedded, writeImage, writeLabel, writeSelect } from "./controls.ts";
import { frameKeyOf } from "./frames.ts";
import type { LineWriter } from "./lines.ts";
import type { Memo } from "./memo.ts";
import { inDrawnOrder } from "./order.ts";
import { CELLS, CONTAINERS, CONTROLS, EMBEDDED, FIELDS, GAUGES, roleOf, TABLES } from "./roles.ts";
import { moreToScroll } from "./scrolling.ts";
import { concealSpelledOut } from "./secrets.ts";
import { isTrap, isUnseen, type Placing, sightOf, worksUnseen } from "./sight.ts";
import { TreeStyles } from "./styles.ts";
import { TableWriter } from "./tables.ts";
import { type Holder, TextWriter } from "./text.ts";
import { Pen, type Visit } from "./visit.ts";

const MAX_ELEMENTS = 1_000_000;
const MAX_DEPTH = 5_000;
/** Deeper structure is flattened, to spare the call stack. */
const MAX_RECURSION = 250;

const RAISED = ":is(dialog:modal, [popover]:popover-open)";

const NOT_DRAWN = new Set(
  "head script style template noscript datalist defs symbol title desc metadata map".split(" "),
);

/** What an element passes down to its content. */
interface Context {
  /** Why the text here is left out: no one can see it, or a control's name already holds it. */
  readonly mute: "unseen" | "naming" | undefined;
  /** Inside a control, whose cursor and listeners belong to the control. */
  readonly inControl: boolean;
  /** That control can have parts that are worked by themselves. */
  readonly hasParts: boolean;
  readonly cursor: string;
  /** The parent lays its children out side by side. */
  readonly sideBySide: boolean;
  readonly styles: TreeStyles;
  /** A rule may put words into pseudo-elements here. What is slotted has those of the tree that it comes from. */
  readonly generates: boolean;
  readonly depth: number;
}

export class Walker {
  readonly out: LineWriter;
  /** A limit was reached, and something was left unread. */
  cut = false;
  private readonly pen: Pen;
  private readonly tables: TableWriter;
  private readonly texts: TextWriter;
  private count = 0;
  private topLayer: Element[] | undefined;
  private laidOut = false;

  constructor(
    options: ReadOptions,
    private readonly memo?: Memo,
  ) {
    this.pen = new Pen(options, memo);
    this.out = this.pen.out;
    this.tables = new TableWriter(this.pen);
    this.texts = new TextWriter(this.pen);
  }

  walk(root: Element, styles: TreeStyles = new TreeStyles(rootOf(root))): void {
    this.element(root, {
      mute: undefined,
      inControl: false,
      hasParts: false,
      cursor: "auto",
      sideBySide: false,
      styles,
      generates: styles.generates,
      depth: 0,
    });
    this.out.endLine();
    for (const line of this.out.lines) concealSpelledOut(line.parts);
  }

  /** Modal dialogs and open popovers, which show however what holds them is clipped or faded. */
  private get raised(): Element[] {
    this.topLayer ??= [...document.querySelectorAll(`${RAISED}:not(${RAISED} *)`)];
    return this.topLayer;
  }

  /** Asked about one by one, each box that the browser has skipped would cost a layout of the page. */
  private layOutSkipped(): void {
    if (this.laidOut) return;
    this.laidOut = true;
    const range = new Range();
    range.selectNodeContents(document.documentElement);
    range.getBoundingClientRect();
  }

  private element(element: Element, context: Context): void {
    const tag = tagOf(element);
    if (NOT_DRAWN.has(tag)) return;
    if (++this.count > MAX_ELEMENTS) {
      this.cut = true;
      return;
    }
    const { out, memo } = this;
    if (tag === "br") {
      out.endLine();
      return;
    }
    const remembers = memo && !context.mute && !context.inControl;
    if (remembers && memo.recall(element, out)) return;
    const style = getComputedStyle(element);
    const placing = { display: style.display, position: style.position };
    const { display } = placing;
    if (placing.position === "fixed") memo?.noteLayer(element, display !== "none");
    if (display === "none") return;
    const flows =
      display === "inline" || display === "contents" || display.startsWith("ruby") || display.endsWith("math");
    const boxed = !flows && (context.sideBySide || display.startsWith("inline") || display === "table-cell");
    const block = !flows && !boxed;
    if (block) out.endLine();
    else if (boxed) context.sideBySide ? out.gap() : out.space();
    if (!memo) this.drawn(element, tag, style, placing, context);
    else if (block && remembers) memo.block(element, out, () => this.drawn(element, tag, style, placing, context));
    else memo.inline(element, () => this.drawn(element, tag, style, placing, context));
    if (block) out.endLine();
    else if (boxed) context.sideBySide ? out.gap() : out.space();
  }

  private drawn(element: Element, tag: string, style: CSSStyleDeclaration, placing: Placing, context: Context): void {
    const { display } = placing;
    const page = tag === "html" || tag === "body";
    const clips = !page && display !== "inline" && style.overflow !== "visible";
    const sight = page ? "seen" : sightOf(element, style, placing, clips, context.styles.shrinks);
    let role = frameKeyOf(element) ? "iframe" : roleOf(element, tag);
    const control = CONTROLS.has(role);
    if (sight !== "seen" && !worksUnseen(element, style, sight, control, context.styles)) {
      if (CELLS.has(role)) this.tables.skipCell(element);
      for (const each of this.raised) if (isWithin(parentOf(each), element)) this.element(each, context);
      return;
    }
    let mute = sight === "seen" ? context.mute : "unseen";
    if (mute === "unseen" && sight === "seen" && this.raised.includes(element)) mute = undefined;
    if (mute === "unseen" && isTrap(element, role)) return;
    if (mute === "naming" && attr(element, "aria-hidden") === "true") mute = undefined;
    if (context.inControl && role !== "heading" && CONTAINERS.has(role)) role = "";

    this.pen.namer.generates = context.generates;
    const labelled = tag === "label" ? writeLabel(this.pen, element as HTMLLabelElement) : undefined;
    if (labelled === "naming") mute ??= "naming";
    const inControl = context.inControl || control || labelled !== undefined;
    const hasParts = control ? role === "treeitem" || role === "tab" : context.hasParts && labelled === undefined;
    const cursor = (inControl && !hasParts) || page ? context.cursor : style.cursor;
    const ownCursor = cursor === context.cursor ? "" : cursor;
    let affordance: Affordance | undefined;
    if (!control && !page && mute !== "unseen") {
      if (hasParts) affordance = partAffordanceOf(element, ownCursor);
      else if (!inControl) affordance = affordanceOf(element, ownCursor, context.styles);
    }
    const more = (clips || tag === "body") && !control && !mute ? moreToScroll(element, style) : undefined;
    const inner: Context = {
      mute,
      inControl,
      hasParts: hasParts && !affordance,
      cursor: display === "contents" ? context.cursor : cursor,
      sideBySide:
        display === "contents" ? context.sideBySide : display.endsWith("flex") && style.flexDirection === "row",
      styles: context.styles,
      generates: context.generates,
      depth: context.depth + 1,
    };
    const content = (): void => this.content(element, tag, style, inner);
    const shaped = role || affordance || more?.length || tag === "svg" || attr(element, "aria-label") !== null;
    // What is hidden itself can still hold something that shows.
    if (shaped && (CELLS.has(role) || ((control || mute !== "unseen") && style.visibility === "visible"))) {
      this.write({ element, tag, role, style, affordance, more, content });
    } else {
      content();
    }
  }

  private write(visit: Visit): void {
    const { pen, tables } = this;
    const { role, tag } = visit;
    if (tag === "select") writeSelect(pen, visit);
    else if (CONTROLS.has(role) || GAUGES.has(role)) writeControl(pen, visit);
    else if (CELLS.has(role) && tables.inRow) tables.cell(visit);
    else if (role === "row") tables.row(visit);
    else if (TABLES.has(role)) tables.table(visit);
    else if (role === "img") writeImage(pen, visit);
    else if (EMBEDDED.has(role)) writeEmbedded(pen, visit);
    else if (CONTAINERS.has(role)) writeContainer(pen, visit, role, pen.nameOf(visit));
    else writePlain(pen, visit);
  }

  private content(element: Element, tag: string, style: CSSStyleDeclaration, outer: Context): void {
    const skipping = tag === "span" || tag === "a" ? "" : style.contentVisibility;
    if (FIELDS.has(tag) || skipping === "hidden") return;
    if (skipping === "auto") this.layOutSkipped();
    const shadow = shadowOf(element);
    if (shadow) observeRoot(shadow);
    const styles = shadow && new TreeStyles(shadow, outer.styles);
    let context = styles ? { ...outer, styles, generates: styles.generates } : outer;
    if (tag === "slot") context = { ...outer, generates: outer.generates || outer.styles.generatesAround };
    let children = inDrawnOrder(childrenOf(element), style);
    if (tag === "details" && attr(element, "open") === null) {
      children = children.filter((child) => isElement(child) && tagOf(child) === "summary").slice(0, 1);
    }
    if (context.depth > MAX_RECURSION) {
      this.flatten(children, context);
      return;
    }
    if (tag === "li" && !context.mute) this.texts.number(element, style);
    const generates = (outer.generates || context.generates) && !context.mute;
    if (generates) this.texts.generated(element, "::before");
    this.nodes(children, element, style, context);
    if (generates) this.texts.generated(element, "::after");
  }

  private nodes(nodes: readonly Node[], parent: Element, style: CSSStyleDeclaration, context: Context): void {
    const holder: Holder = { element: parent, style };
    for (const node of nodes) {
      if (isElement(node)) this.element(node, context);
      else if (isText(node) && !context.mute) this.texts.node(node, holder);
    }
  }

  /** Reads very deep content without recursion: its text and controls, but not its structure. */
  private flatten(nodes: Node[], context: Context): void {
    const stack = nodes.map((node) => ({ node, depth: context.depth })).reverse();
    for (let next = stack.pop(); next; next = stack.pop()) {
      const { node, depth } = next;
      if (!isElement(node)) {
        const parent = node.parentElement;
        if (parent) this.nodes([node], parent, getComputedStyle(parent), context);
      } else if (depth > MAX_DEPTH) {
        this.cut = true;
      } else if (!context.inControl && (node.childElementCount === 0 || CONTROLS.has(roleOf(node)))) {
        this.element(node, { ...context, depth: MAX_RECURSION - 20 });
      } else if (!NOT_DRAWN.has(tagOf(node))) {
        if (isUnseen(node)) continue;
        if (getComputedStyle(node).display !== "inline") this.out.endLine();
        for (const child of childrenOf(node).reverse()) stack.push({ node: child, depth: depth + 1 });
      }
    }
  }
}
