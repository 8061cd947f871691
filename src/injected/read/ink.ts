/** Tells whether text stands out from what is behind it. */
import { lineage, rectOf, tagOf } from "../dom.ts";

const SMALLEST_FONT_PX = 2;
const WHITE = "rgb(255, 255, 255)";

const isClear = (colour: string): boolean => /^rgba\(.*, 0(\.0[01]\d*)?\)$|\/ 0\)$/.test(colour);

/** A viewer of documents draws a page on a canvas, and lays its words over that, with no colour, to be selected. */
const liesOnCanvas = (element: Element): boolean =>
  [...lineage(element)].slice(1, 4).some(({ previousElementSibling: under }) => {
    const canvas = under instanceof Element && (tagOf(under) === "canvas" ? under : under.firstElementChild);
    if (!(canvas instanceof HTMLCanvasElement)) return false;
    const [page, word] = [rectOf(canvas), rectOf(element)];
    return word.top >= page.top && word.top < page.bottom && word.left >= page.left && word.left < page.right;
  });

/** Judges the ink of text, for one reading. */
export class Ink {
  private readonly pageColour: string;
  /** Something may be drawn behind the normal flow, so equal colours prove nothing. */
  private readonly layered: boolean;

  constructor() {
    const { body, documentElement } = document;
    const colours = [body, documentElement].flatMap((each) => (each ? getComputedStyle(each).backgroundColor : []));
    const dark = documentElement && getComputedStyle(documentElement).colorScheme.includes("dark");
    this.pageColour = colours.find((colour) => !isClear(colour)) ?? (dark ? "" : WHITE);
    const layers = [...(body?.children ?? [])].slice(0, 50);
    this.layered = window !== top || layers.some((each) => Number.parseInt(getComputedStyle(each).zIndex, 10) < 0);
  }

  /** Whether the element's own text can be read. */
  shows(element: Element, style: CSSStyleDeclaration): boolean {
    if (style.visibility !== "visible" || Number.parseFloat(style.fontSize) < SMALLEST_FONT_PX) return false;
    if (element instanceof SVGElement) return true;
    if (Number.parseFloat(style.textIndent) <= -999) return false;
    const colour = style.webkitTextFillColor;
    const clear = isClear(colour);
    if (!clear && colour !== this.pageColour) return true;
    if (style.textShadow !== "none" || Number.parseFloat(style.webkitTextStrokeWidth) > 0) return true;
    if (!clear) return this.layered || this.standsOut(element, colour);
    if (style.position === "absolute" && liesOnCanvas(element)) return true;
    return [...lineage(element)].some((each) => getComputedStyle(each).backgroundClip.includes("text"));
  }

  private standsOut(element: Element, colour: string): boolean {
    for (const each of lineage(element)) {
      const style = getComputedStyle(each);
      if (style.backgroundImage !== "none") return true;
      if (!isClear(style.backgroundColor)) return style.backgroundColor !== colour;
      if (style.position !== "static" || style.display === "grid" || style.marginTop.startsWith("-")) return true;
      if (style.boxShadow !== "none" || style.mixBlendMode !== "normal") return true;
    }
    return false;
  }
}
