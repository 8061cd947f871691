/** The flat tree: the DOM as it is drawn, through shadow roots and slots. */
import { internalsOf } from "./internals.ts";

// Globals and `instanceof` are slow enough to show in a walk over a large page.
const { getPrototypeOf } = Object;
const [FORM, SLOT] = [HTMLFormElement.prototype, HTMLSlotElement.prototype];
const { ELEMENT_NODE, TEXT_NODE } = Node;

// A form's fields shadow its properties by name, in every world, so these go to the prototype for forms.
const isForm = (node: Node): boolean => getPrototypeOf(node) === FORM;
const unshadowed = <K extends keyof Element>(form: Node, name: K): Element[K] =>
  Reflect.get(Element.prototype, name, form);

export const firstChild = (node: Node): ChildNode | null =>
  isForm(node) ? unshadowed(node, "firstChild") : node.firstChild;
export const nextSibling = (node: Node): ChildNode | null =>
  isForm(node) ? unshadowed(node, "nextSibling") : node.nextSibling;
export const tagOf = (element: Element): string => (isForm(element) ? "form" : element.localName);
const parentNode = (node: Node): ParentNode | null => (isForm(node) ? unshadowed(node, "parentNode") : node.parentNode);
const openRoot = (element: Element): ShadowRoot | null => (isForm(element) ? null : element.shadowRoot);
export const attr = (element: Element, name: string): string | null =>
  isForm(element) ? unshadowed(element, "getAttribute").call(element, name) : element.getAttribute(name);
export const attributeNames = (element: Element): string[] =>
  isForm(element) ? unshadowed(element, "getAttributeNames").call(element) : element.getAttributeNames();
/** `role` or an `aria-` attribute, which a custom element may have without its being in the markup. */
export const aria = (element: Element, name: string, tag: string = tagOf(element)): string | null =>
  attr(element, name) ?? ((tag.includes("-") && internalsOf(element)?.get(name)) || null);
export const matches = (element: Element, selector: string): boolean =>
  Element.prototype.matches.call(element, selector);
export const rectOf = (element: Element): DOMRect => Element.prototype.getBoundingClientRect.call(element);
export const isElement = (node: Node): node is Element =>
  node.nodeType === ELEMENT_NODE || (node.nodeType !== TEXT_NODE && isForm(node));
export const isText = (node: Node): node is Text => node.nodeType === TEXT_NODE;

const closedRoots = new WeakMap<Element, ShadowRoot>();

export function adoptClosedRoot(root: ShadowRoot): void {
  closedRoots.set(root.host, root);
}

export function shadowOf(element: Element): ShadowRoot | null {
  return openRoot(element) ?? closedRoots.get(element) ?? null;
}

export function childrenOf(element: Element): Node[] {
  if (getPrototypeOf(element) === SLOT) {
    const assigned = (element as HTMLSlotElement).assignedNodes();
    if (assigned.length > 0) return assigned;
  }
  const children: Node[] = [];
  for (let child = firstChild(shadowOf(element) ?? element); child; child = nextSibling(child)) children.push(child);
  return children;
}

export function parentOf(node: Node): Element | null {
  const parent = parentNode(node);
  if (!parent) return null;
  if (!isElement(parent)) return parent instanceof ShadowRoot ? parent.host : null;
  const root = shadowOf(parent);
  if (!root) return parent;
  // `assignedSlot` hides the slots of closed roots.
  const slot = (node as Element).assignedSlot;
  return slot ?? [...root.querySelectorAll("slot")].find((each) => each.assignedNodes().includes(node)) ?? parent;
}

/** The element itself, then its ancestors. */
export function* lineage(element: Element | null): Generator<Element> {
  for (let each = element; each; each = parentOf(each)) yield each;
}

export function closest(element: Element | null, test: (each: Element) => boolean): Element | null {
  for (const each of lineage(element)) if (test(each)) return each;
  return null;
}

export const isWithin = (element: Element | null, ancestor: Element): boolean =>
  closest(element, (each) => each === ancestor) !== null;

export const rootOf = (node: Node): Document | ShadowRoot =>
  Node.prototype.getRootNode.call(node) as Document | ShadowRoot;

/** Matches in `root` and in every shadow tree below it. */
export function queryDeep(selector: string, root: ParentNode = document): Element[] {
  let found = [...root.querySelectorAll(selector)];
  for (const element of [...(root instanceof Element ? [root] : []), ...root.querySelectorAll("*")]) {
    const shadow = shadowOf(element);
    if (shadow) found = found.concat(queryDeep(selector, shadow));
  }
  return found;
}

function descend(pick: (root: Document | ShadowRoot) => Element | null): Element | null {
  let element = pick(document);
  while (element) {
    const shadow = shadowOf(element);
    const inner = shadow && pick(shadow);
    if (!inner || rootOf(inner) !== shadow) break;
    element = inner;
  }
  return element;
}

/** Firefox names a mapped image where Chromium names the area. */
function areaAt(image: HTMLImageElement, x: number, y: number): Element | undefined {
  const { left, top } = rectOf(image);
  const map = rootOf(image).querySelector(`map[name="${CSS.escape(image.useMap.slice(1))}"]`);
  return [...(map?.querySelectorAll("area") ?? [])].find(({ coords, shape }) => {
    const numbers = coords
      .trim()
      .split(/[\s,]+/)
      .map(Number);
    const [a = 0, b = 0, c = 0, d = 0] = numbers;
    if (numbers.length === 3) return Math.hypot(x - left - a, y - top - b) <= c;
    const outline = new Path2D(`M${numbers.length === 4 ? [a, b, c, b, c, d, a, d] : numbers}Z`);
    return (
      shape === "default" ||
      new OffscreenCanvas(1, 1).getContext("2d")?.isPointInPath(outline, x - left, y - top, "evenodd")
    );
  });
}

export function elementAt(x: number, y: number): Element | null {
  const hit = descend((root) => root.elementFromPoint(x, y));
  return (hit instanceof HTMLImageElement && hit.useMap && areaAt(hit, x, y)) || hit;
}

export const activeElement = (): Element | null => descend((root) => root.activeElement);

export function referenced(element: Element, attribute: string): Element[] {
  const root = rootOf(element);
  return (attr(element, attribute)?.split(/\s+/) ?? []).flatMap((id) => root.getElementById?.(id) ?? []);
}

/** Matches only what has to change, so that ordinary prose is not copied. */
export const squash = (text: string): string => text.replace(/\s{2,}|[^\S ]/g, " ").trim();

/** In a document that may not run scripts, none of our callbacks is called either. */
export const runsCallbacks = (): boolean => !matchMedia("(scripting: none)").matches;

export const inViewport = (rect: DOMRect): boolean =>
  rect.bottom > 0 && rect.top < innerHeight && rect.right > 0 && rect.left < innerWidth;
