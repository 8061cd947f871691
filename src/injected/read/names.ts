/** Accessible names, after the W3C's accname and HTML-AAM, with Chromium's choices where those leave room. */
import { aria, attr, childrenOf, isElement, isText, referenced, rootOf, squash, tagOf } from "../dom.ts";
import { NAMED_BY_CONTENT, roleOf, TEXT_FIELDS } from "./roles.ts";
import { isSecret } from "./secrets.ts";
import { generatedText } from "./styles.ts";

const NEVER_NAMING = new Set(["script", "style", "noscript", "template", "iframe", "desc"]);
/** Roles whose content is no part of an enclosing name. */
const SELF_CONTAINED = new Set([
  "group",
  "menu",
  "menubar",
  "listbox",
  "tree",
  "dialog",
  "navigation",
  "tabpanel",
  "article",
]);
const LABELABLE = new Set(["input", "select", "textarea", "button", "meter", "output", "progress"]);
const CAPTION_TAGS = new Map([
  ["fieldset", "legend"],
  ["table", "caption"],
  ["svg", "title"],
]);
const DEFAULT_BUTTON_NAMES: Readonly<Record<string, string>> = { submit: "Submit", reset: "Reset", button: "" };
const MAX_DEPTH = 200;

interface Trail {
  /** The element being named, which adds nothing to its own label. */
  subject: Element;
  /** Inside an `aria-labelledby` target, where a second one is not followed. */
  referenced: boolean;
  /** That target is hidden, so hidden content counts. */
  hidden: boolean;
}

export function transformed(text: string, style: CSSStyleDeclaration): string {
  switch (style.textTransform) {
    case "uppercase":
      return text.toUpperCase();
    case "lowercase":
      return text.toLowerCase();
    case "capitalize":
      return text.replace(/(?<![\p{L}\p{N}'’])\p{Ll}/gu, (letter) => letter.toUpperCase());
    default:
      return text;
  }
}

/** Computes names during one reading; it caches what holds only that long. */
export class Namer {
  // `element.labels` scans the whole document for each field.
  private readonly labelsByRoot = new Map<Node, Map<Element, HTMLLabelElement[]>>();

  /** `generates`: whether the tree being read has generated content. Asking each element for it is slow. */
  constructor(public generates = true) {}

  labelsOf(element: Element): HTMLLabelElement[] {
    const root = rootOf(element);
    let labels = this.labelsByRoot.get(root);
    if (!labels) {
      labels = new Map();
      for (const label of root.querySelectorAll("label")) {
        if (label.control) labels.set(label.control, [...(labels.get(label.control) ?? []), label]);
      }
      this.labelsByRoot.set(root, labels);
    }
    return labels.get(element) ?? [];
  }

  nameOf(element: Element, role: string, style: CSSStyleDeclaration = getComputedStyle(element)): string {
    const trail = { subject: element, referenced: false, hidden: false };
    const name =
      squash(this.stated(element, trail, 0)) ||
      (NAMED_BY_CONTENT.has(role) && squash(this.content(element, style, trail, 0))) ||
      attr(element, "title") ||
      (TEXT_FIELDS.has(role) && (attr(element, "placeholder") || attr(element, "aria-placeholder"))) ||
      (tagOf(element) === "input" && this.hostLabel(element));
    return name ? squash(name.replace(/\p{Co}/gu, "")) : "";
  }

  /** A label can point to a web component, but not to the field inside it. */
  private hostLabel(field: Element): string {
    const { host } = rootOf(field) as ShadowRoot;
    return host ? this.stated(host, { subject: host, referenced: false, hidden: false }, 0) : "";
  }

  /** The name that attributes, labels or a caption give. */
  private stated(element: Element, trail: Trail, depth: number): string {
    if (!trail.referenced && attr(element, "aria-labelledby")) {
      const texts = referenced(element, "aria-labelledby").map((target) => this.source(target, element, depth, true));
      if (texts.join("").trim()) return texts.join(" ");
    }
    const tag = tagOf(element);
    const label = aria(element, "aria-label", tag);
    if (label?.trim()) return label;
    if (element === trail.subject && !trail.referenced && (LABELABLE.has(tag) || tag.includes("-"))) {
      const texts = this.labelsOf(element).map((each) => this.source(each, element, depth, false));
      if (texts.join("").trim()) return texts.join(" ");
    }
    if (tag === "img" || tag === "area") return attr(element, "alt") ?? "";
    if (element instanceof HTMLInputElement) {
      if (element.type === "image") return element.alt || element.value || element.title || "Submit";
      if (element.type === "file") return element.title || (element.multiple ? "Choose Files" : "Choose File");
      const fallback = DEFAULT_BUTTON_NAMES[element.type];
      return fallback === undefined ? "" : (attr(element, "value") ?? fallback);
    }
    const captionTag = CAPTION_TAGS.get(tag);
    const caption = captionTag && element.querySelector(`:scope > ${captionTag}`);
    if (!caption) return "";
    return tag === "svg" ? (caption.textContent ?? "") : this.embedded(caption, trail, depth + 1);
  }

  private source(source: Element, subject: Element, depth: number, byReference: boolean): string {
    const hidden = !source.checkVisibility({ visibilityProperty: true }) || attr(source, "aria-hidden") === "true";
    const trail = { subject, referenced: byReference, hidden };
    if (source !== subject) return this.embedded(source, trail, depth + 1);
    return this.stated(source, trail, depth + 1) || this.content(source, getComputedStyle(source), trail, depth + 1);
  }

  private content(element: Element, style: CSSStyleDeclaration, trail: Trail, depth: number): string {
    let text = "";
    for (const child of childrenOf(element)) {
      if (isText(child)) text += transformed(child.data, style);
      else if (isElement(child)) text += this.embedded(child, trail, depth + 1);
    }
    return this.generates ? generatedText(element, "::before") + text + generatedText(element, "::after") : text;
  }

  /** What an element adds to the name of another. */
  private embedded(element: Element, trail: Trail, depth: number): string {
    const tag = tagOf(element);
    if (element === trail.subject || depth > MAX_DEPTH || NEVER_NAMING.has(tag)) return "";
    if (tag === "br") return " ";
    const style = getComputedStyle(element);
    const { display } = style;
    const hidden = display === "none" || style.visibility !== "visible" || attr(element, "aria-hidden") === "true";
    if (hidden && !trail.hidden) return "";
    if (element instanceof HTMLSelectElement) return ` ${element.selectedOptions[0]?.label ?? ""} `;
    const role = roleOf(element, tag);
    if ((tag === "input" || tag === "textarea") && (TEXT_FIELDS.has(role) || role === "slider")) {
      const label = [attr(element, "aria-label"), ...this.labelsOf(element).map((each) => each.textContent)].join(" ");
      return isSecret(element, label) ? " " : ` ${(element as HTMLInputElement).value} `;
    }
    const stated = this.stated(element, trail, depth);
    if (stated.trim()) return ` ${stated} `;
    if (SELF_CONTAINED.has(role) && !trail.referenced) return " ";
    const content = this.content(element, style, trail, depth);
    const title = content.trim() ? null : attr(element, "title");
    if (title) return ` ${title} `;
    return display === "inline" || display === "contents" ? content : ` ${content} `;
  }
}
