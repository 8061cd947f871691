import { aria, attr, closest, parentOf, shadowOf, tagOf } from "../dom.ts";

const words = (list: string): ReadonlySet<string> => new Set(list.split(" "));

/** Roles that are acted on as a whole. */
export const CONTROLS = words(
  "link button checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option treeitem " +
    "textbox searchbox combobox slider spinbutton",
);
export const NAMED_BY_CONTENT = words(
  "link button checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option treeitem",
);
export const TEXT_FIELDS = words("textbox searchbox combobox spinbutton");
export const TOGGLES = words("checkbox radio switch menuitemcheckbox menuitemradio");
export const TABLES = words("table grid treegrid");
export const CELLS = words("cell gridcell columnheader rowheader");
export const EMBEDDED = words("iframe canvas video audio");
/** Tags, not roles. */
export const FIELDS = words("input select textarea");
export const GAUGES = words("progressbar meter");
/** Roles that get a line of their own, with their content below it. */
export const CONTAINERS = words(
  "main navigation banner contentinfo complementary search form dialog alertdialog alert status log tooltip " +
    "article menu menubar listbox tablist tabpanel tree radiogroup toolbar heading listitem",
);
/** Containers that say nothing without a name. */
export const NAMED_CONTAINERS = words("region group list figure application feed timer note document");

const KNOWN = new Set([
  ...[CONTROLS, TABLES, CELLS, GAUGES, CONTAINERS, NAMED_CONTAINERS].flatMap((set) => [...set]),
  ...words("row rowgroup img separator generic paragraph"),
]);

const BY_TAG = new Map(
  Object.entries({
    button: "button",
    summary: "button",
    textarea: "textbox",
    option: "option",
    img: "img",
    main: "main",
    nav: "navigation",
    aside: "complementary",
    search: "search",
    form: "form",
    dialog: "dialog",
    output: "status",
    article: "article",
    section: "region",
    fieldset: "group",
    figure: "figure",
    ul: "list",
    ol: "list",
    menu: "list",
    li: "listitem",
    table: "table",
    tr: "row",
    td: "cell",
    th: "columnheader",
    progress: "progressbar",
    meter: "meter",
    iframe: "iframe",
    frame: "iframe",
    canvas: "canvas",
    video: "video",
    audio: "audio",
    ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, "heading"])),
  }),
);

const BY_INPUT_TYPE: Readonly<Record<string, string>> = {
  button: "button",
  submit: "button",
  reset: "button",
  image: "button",
  file: "button",
  checkbox: "checkbox",
  radio: "radio",
  range: "slider",
  number: "spinbutton",
  search: "searchbox",
};

const SECTIONING = words("article aside main nav section");

function nativeRole(element: Element, tag: string): string {
  switch (tag) {
    case "a":
    case "area":
      return element.hasAttribute("href") || element.hasAttribute("xlink:href") ? "link" : "";
    case "input": {
      const input = element as HTMLInputElement;
      const role = BY_INPUT_TYPE[input.type] ?? "textbox";
      return input.list && TEXT_FIELDS.has(role) ? "combobox" : role;
    }
    case "select": {
      const select = element as HTMLSelectElement;
      return select.multiple || select.size > 1 ? "listbox" : "combobox";
    }
    case "header":
    case "footer":
      if (closest(parentOf(element), (each) => SECTIONING.has(tagOf(each)))) return "";
      return tag === "header" ? "banner" : "contentinfo";
    default:
      return BY_TAG.get(tag) ?? "";
  }
}

export function isEditingHost(element: Element): boolean {
  if (!(element as HTMLElement).isContentEditable) return false;
  return element === document.body || !(parentOf(element) as HTMLElement | null)?.isContentEditable;
}

/** As a field, it would lose the controls that it holds. */
const isEditableBlock = (element: Element): boolean =>
  isEditingHost(element) && !element.querySelector("a[href],button,input,[role]");

/** The element's role, or "" where it has none that matters. Never a word that the page chose. */
export function roleOf(element: Element, tag: string = tagOf(element)): string {
  const native = nativeRole(element, tag);
  if (native === "iframe") return native;
  const stated = aria(element, "role", tag);
  for (const word of stated ? stated.toLowerCase().split(/\s+/) : []) {
    if (word === "none" || word === "presentation") return CONTROLS.has(native) ? native : "";
    if (word === "image") return "img";
    // The field inside a component is the one to read and to type into.
    if (TEXT_FIELDS.has(word) && !attr(element, "role") && shadowOf(element)?.querySelector("input,textarea"))
      return "";
    if (KNOWN.has(word)) return NAMED_CONTAINERS.has(word) && isEditableBlock(element) ? "textbox" : word;
  }
  const editable = tag === "body" || attr(element, "contenteditable") !== null;
  return editable && !CONTROLS.has(native) && isEditingHost(element) ? "textbox" : native;
}
