/** The entry of the script that runs in each document's isolated world. */
import { aim, aimThrough, box, fromFrame, itemFor } from "./act/aim.ts";
import { field, fieldBehind, sliderValue } from "./act/fields.ts";
import { findOption, turnOptions } from "./act/lists.ts";
import { isSelected, selectOptions } from "./act/options.ts";
import { listenForPresses, pressOutcome } from "./act/press-check.ts";
import { scroll } from "./act/scroll.ts";
import { blankFrames, prepareShield, shield } from "./act/shield.ts";
import { focusField, forgetTyped, paste, setValue, typedValue } from "./act/typing.ts";
import { activeElement, adoptClosedRoot, queryDeep } from "./dom.ts";
import { discoverIn, forFirefox } from "./firefox.ts";
import { API_GLOBAL, type Finding, type Metrics, type PageApi } from "./protocol.ts";
import { adoptListeners } from "./read/affordances.ts";
import { adoptFrame } from "./read/frames.ts";
import { idFor, peek } from "./read/ids.ts";
import { pictures } from "./read/pictures.ts";
import { pin, read, view } from "./read/read.ts";
import { watchPasswordToggles } from "./read/secrets.ts";
import { hasGrown, takeGrowth, touch } from "./watch/changes.ts";
import { attachesClosedRoots } from "./watch/report.ts";
import { beginAction, nextChange, nextFrame, noteScroll, settle } from "./watch/settle.ts";
import { typedByPerson } from "./watch/typed.ts";

function query(selector: string): number[] | null {
  try {
    const matches = queryDeep(selector);
    return matches.slice(0, 2).map(idFor);
  } catch (error) {
    if (error instanceof DOMException && error.name === "SyntaxError") return null;
    throw error;
  }
}

function metrics(): Metrics {
  const page = document.scrollingElement ?? document.documentElement;
  return {
    viewport: { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight },
    page: {
      x: 0,
      y: 0,
      width: Math.max(page.scrollWidth, innerWidth),
      height: Math.max(page.scrollHeight, innerHeight),
    },
  };
}

function focused(): ReturnType<PageApi["focused"]> {
  const element = activeElement();
  return element && element !== document.body ? itemFor(element) : null;
}

const api: PageApi = {
  ping: () => true,
  title: () => document.title,
  read,
  readIfSearched: (options) => (hasGrown() ? null : read(options)),
  view,
  pin,
  query,
  focused,
  pictures,
  metrics,
  box,
  fromFrame,
  aim,
  aimThrough,
  pressOutcome,
  nextFrame,
  field,
  focusField,
  async focusIfReady(id, secret) {
    const state = field(id);
    if (window !== top || "obstacle" in state || state.kind !== "text") return null;
    return "obstacle" in (await aim(id, { press: false, patient: false })) ? null : focusField(id, secret);
  },
  paste,
  typedValue,
  setValue,
  selectOptions,
  isSelected,
  findOption,
  turnOptions,
  sliderValue,
  scroll,
  shield,
  blankFrames,
  typedByPerson,
  beginAction() {
    pressOutcome(); // The last press may have been cut short.
    forgetTyped();
    beginAction();
  },
  settle,
  nextChange,
};

/** Calls that take or give nodes, and so are the driver's alone. */
const forDriver = {
  takeGrowth,
  /** Where there can be closed roots that the driver has not seen. A script can attach one with no mutation. */
  takeHosts: (everything: boolean): Node | null => takeGrowth(everything && attachesClosedRoots()),
  element: peek,
  field(id: number): Element | undefined {
    const element = peek(id);
    return element && fieldBehind(element);
  },
  adopt(findings: Finding[], ...nodes: Node[]): void {
    findings.forEach((finding, index) => {
      const node = nodes[index];
      if (node instanceof ShadowRoot && "closedRoot" in finding) adoptClosedRoot(node);
      if (node instanceof Element && "frame" in finding) adoptFrame(node, finding.frame);
      if (node instanceof Element && "listeners" in finding) adoptListeners(node, finding.listeners);
      const element = node instanceof ShadowRoot ? node.host : node;
      if (element instanceof Element) touch(element);
    });
  },
  discover(everything: boolean, favour: string | undefined): void {
    const root = takeGrowth(everything);
    const found = root ? discoverIn(root, favour) : [];
    for (const [node, finding] of found) forDriver.adopt([finding], node);
  },
  ...forFirefox,
};

// A JSON string crosses the protocol many times faster than the same data as objects.
async function call(method: keyof PageApi, args: unknown[]): Promise<string | undefined> {
  return JSON.stringify(await (api[method] as (...given: unknown[]) => unknown)(...args));
}

// The script may be run twice in one document, and one world may serve two documents.
if (Object.getOwnPropertyDescriptor(globalThis, API_GLOBAL)?.value.document !== document) {
  Object.defineProperty(globalThis, API_GLOBAL, { value: { document, call, ...forDriver }, configurable: true });
  prepareShield();
  listenForPresses();
  watchPasswordToggles();
  addEventListener("keydown", (event) => /^(Page|Arrow|Home|End| |Tab)/.test(event.key) && noteScroll(), true);
}
