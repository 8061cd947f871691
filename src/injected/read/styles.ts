/** What the page's style sheets tell that computed styles cannot, or only at a high price. */
import { matches } from "../dom.ts";

interface SheetFacts {
  ruleCount: number;
  /** Some rule puts words or symbols into `::before` or `::after`. */
  generates: boolean;
  /** Some rule could scale or clip an element to nothing. */
  shrinks: boolean;
  /** Selectors of elements that show something else while hovered. */
  hoverHosts: string[];
  /** Selectors of what they show. */
  hoverShown: string[];
}

const UNREADABLE: SheetFacts = { ruleCount: 0, generates: true, shrinks: true, hoverHosts: [], hoverShown: [] };
const factsBySheet = new WeakMap<CSSStyleSheet, SheetFacts>();

function studyRule({ selectorText, style }: CSSStyleRule, facts: SheetFacts): void {
  if (/:(before|after)/.test(selectorText)) {
    facts.generates ||= /(attr|var)\(|"[^"\s]|"\s+[^"\s]/.test(style.content);
  } else if (selectorText.includes(":hover")) {
    const shows = (style.display && style.display !== "none") || style.visibility === "visible" || +style.opacity > 0;
    for (const selector of shows ? selectorText.split(",") : []) {
      const host = /^(.+?):hover\S*\s+\S/.exec(selector.trim())?.[1];
      const shown = selector.replaceAll(":hover", "");
      if (!host || !CSS.supports(`selector(${host})`) || !CSS.supports(`selector(${shown})`)) continue;
      facts.hoverHosts.push(host);
      facts.hoverShown.push(shown);
    }
  }
}

function studyRules(rules: CSSRuleList, facts: SheetFacts): SheetFacts {
  for (const rule of rules) {
    if (rule instanceof CSSStyleRule) studyRule(rule, facts);
    if (rule instanceof CSSImportRule) facts.generates = facts.shrinks = true;
    if (!facts.shrinks && "style" in rule) facts.shrinks = /scale|matrix|clip-path|transform: var/.test(rule.cssText);
    if ("cssRules" in rule) studyRules(rule.cssRules as CSSRuleList, facts);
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
  let facts = factsBySheet.get(sheet);
  if (facts?.ruleCount !== rules.length) {
    facts = studyRules(rules, {
      ruleCount: rules.length,
      generates: false,
      shrinks: false,
      hoverHosts: [],
      hoverShown: [],
    });
    factsBySheet.set(sheet, facts);
  }
  return facts;
}

/** The facts of one document or shadow tree, valid for one reading. */
export class TreeStyles {
  readonly generates: boolean;
  /** The same, of the trees that hold this one. */
  readonly generatesAround: boolean;
  readonly shrinks: boolean;
  /** Differs between two readings if rules were added or removed. */
  readonly ruleCount: number;
  readonly hoverHosts: ReadonlySet<Element>;
  private readonly hoverShown: string;

  constructor(root: Document | ShadowRoot, around?: TreeStyles) {
    const sheets = [...root.styleSheets, ...root.adoptedStyleSheets].map(factsOf);
    const hosts = sheets.flatMap((facts) => facts.hoverHosts).join();
    this.generates = sheets.some((facts) => facts.generates);
    this.generatesAround = !!around && (around.generates || around.generatesAround);
    this.shrinks = root !== document || sheets.some((facts) => facts.shrinks);
    this.ruleCount = sheets.reduce((sum, facts) => sum + facts.ruleCount + 1, 0);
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
