/** What the page's style sheets tell that computed styles cannot, or only at a high price. */
import { matches } from "../dom.ts";

interface SheetFacts {
  /** Differs for each sheet, and each time that one is studied again. */
  serial: number;
  /** Some rule puts words or symbols into `::before` or `::after`. */
  generates: boolean;
  /** Some rule could scale or clip an element to nothing. */
  shrinks: boolean;
  /** Selectors of elements that show something else while hovered. */
  hoverHosts: string[];
  /** Selectors of what they show. */
  hoverShown: string[];
}

const UNREADABLE: SheetFacts = { serial: 0, generates: true, shrinks: true, hoverHosts: [], hoverShown: [] };
const HOVER = /(?<!\\):hover/g;
/** Nesting multiplies a selector's length. */
const MAX_SELECTOR_LENGTH = 2_000;

/** Each sheet's facts, with what tells that its rules are still the same. */
const studied = new WeakMap<CSSStyleSheet, { facts: SheetFacts; marks: unknown[] }>();
let serial = 0;

/** The selector of what is hovered over, if it is another element than the one that is styled. */
function hoverHostOf(selector: string): string | undefined {
  const at = selector.search(HOVER);
  if (at < 0 || !/^\S+\s+\S/.test(selector.slice(at))) return undefined;
  // It begins after the last bracket that is still open, as in `:is(.group:hover *)`.
  let start = at;
  for (let depth = 0; start > 0; start--) {
    depth += Number(selector[start - 1] === ")") - Number(selector[start - 1] === "(");
    if (depth < 0) break;
  }
  return selector.slice(start, at).trim();
}

function studyRule(selectors: string, rule: CSSStyleRule, facts: SheetFacts): void {
  if (/:(before|after)/.test(selectors)) {
    facts.generates ||= /(attr|var)\(|"[^"\s]|"\s+[^"\s]/.test(rule.style.content);
  } else if (selectors.includes(":hover")) {
    const { display, visibility, opacity } = rule.style;
    const shows = (display && display !== "none") || visibility === "visible" || Number.parseFloat(opacity) > 0;
    for (const selector of shows ? selectors.split(/,(?![^(]*\))/) : []) {
      const host = hoverHostOf(selector);
      const shown = selector.replace(HOVER, "");
      if (!host || !CSS.supports(`selector(${host})`) || !CSS.supports(`selector(${shown})`)) continue;
      facts.hoverHosts.push(host);
      facts.hoverShown.push(shown);
    }
  }
}

/** `around` is the selector of the rule that these are nested in. */
function studyRules(rules: CSSRuleList, facts: SheetFacts, around = ""): SheetFacts {
  for (const rule of rules) {
    let selectors = around;
    if (rule instanceof CSSStyleRule) {
      const own = rule.selectorText;
      selectors = around ? own.replaceAll("&", () => `:is(${around})`).slice(0, MAX_SELECTOR_LENGTH) : own;
    }
    if (rule instanceof CSSImportRule) facts.generates = facts.shrinks = true;
    if ("style" in rule) {
      studyRule(selectors, rule as CSSStyleRule, facts);
      facts.shrinks ||= /scale|matrix|clip-path|transform: var/.test(rule.cssText);
    }
    if ("cssRules" in rule) studyRules(rule.cssRules as CSSRuleList, facts, selectors);
  }
  return facts;
}

function factsOf(sheet: CSSStyleSheet): SheetFacts {
  let rules: CSSRuleList;
  try {
    rules = sheet.cssRules;
  } catch {
    return UNREADABLE; // It is from another origin.
  }
  const marks = [rules.length, rules[0], rules[rules.length - 1]];
  const known = studied.get(sheet);
  if (known?.marks.every((mark, at) => mark === marks[at])) return known.facts;
  const facts = studyRules(rules, {
    serial: ++serial,
    generates: false,
    shrinks: false,
    hoverHosts: [],
    hoverShown: [],
  });
  studied.set(sheet, { facts, marks });
  return facts;
}

/** The facts of one document or shadow tree, valid for one reading. */
export class TreeStyles {
  readonly generates: boolean;
  /** The same, of the trees that hold this one. */
  readonly generatesAround: boolean;
  readonly shrinks: boolean;
  /** Differs between two readings if sheets or rules came or went. */
  readonly version: string;
  readonly hoverHosts: ReadonlySet<Element>;
  private readonly hoverShown: string;

  constructor(root: Document | ShadowRoot, around?: TreeStyles) {
    const sheets = [...root.styleSheets, ...root.adoptedStyleSheets].filter((sheet) => !sheet.disabled).map(factsOf);
    const hosts = sheets.flatMap((facts) => facts.hoverHosts).join();
    this.generates = sheets.some((facts) => facts.generates);
    this.generatesAround = !!around && (around.generates || around.generatesAround);
    this.shrinks = root !== document || sheets.some((facts) => facts.shrinks);
    this.version = sheets.map((facts) => facts.serial).join();
    this.hoverHosts = new Set(hosts ? root.querySelectorAll(hosts) : []);
    this.hoverShown = sheets.flatMap((facts) => facts.hoverShown).join();
  }

  showsOnHover(element: Element): boolean {
    return this.hoverShown !== "" && matches(element, this.hoverShown);
  }
}

/** The words of a pseudo-element. Glyphs of icon fonts are not words. */
export function generatedText(element: Element, pseudo: "::before" | "::after"): string {
  const style = getComputedStyle(element, pseudo);
  const { content } = style;
  if (!content.includes('"') || style.display === "none" || style.visibility !== "visible") return "";
  let text = "";
  for (const [token, quoted] of content.matchAll(/[\w-]+\((?:"(?:[^"\\]|\\.)*"|[^")])*\)|"((?:[^"\\]|\\.)*)"|\//g)) {
    text = token === "/" ? "" : text + (quoted ?? ""); // What follows a slash is the alternative text.
  }
  text = text.replace(/\\[\da-f]{1,6} ?|\p{Co}/giu, " ").replace(/\\(.)/g, "$1");
  return style.display === "inline" ? text : ` ${text} `;
}
