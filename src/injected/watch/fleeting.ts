/** Keeps the messages that appear during an action, to report those that are gone again by its end. */
import { closest, isElement, matches, parentOf, squash } from "../dom.ts";
import { isActionable, isItem, type Line, textOf } from "../read/lines.ts";
import { isUnseen } from "../read/sight.ts";
import { Walker } from "../read/walk.ts";
import { onMutations } from "./changes.ts";

const MESSAGE =
  "[role=alert],[role=status],[aria-live],output,[class*=toast i],[class*=snack i],[class*=notif i],[class*=flash i],[class*=alert i],[id*=toast i]";
const PROGRESS = /^\W*(loading|saving|searching|sending|working|processing|please wait)\b[^.!]{0,20}\W*$|(…|\.\.\.)$/i;
const MAX_CANDIDATES = 20;
const MAX_ELEMENTS = 30;
const MAX_LENGTH = 300;

/** `restyled`: only an attribute changed, as it also does on a message that is leaving. */
const seen = new Map<string, { element: Element; restyled: boolean }>();
let stop: (() => void) | undefined;
let budget = 0;

const isInMessage = (element: Element): boolean => closest(element, (each) => matches(each, MESSAGE)) !== null;

function visibleText(element: Element): string {
  if (!element.checkVisibility({ visibilityProperty: true })) return "";
  if ((element as HTMLElement).isContentEditable || closest(parentOf(element), isUnseen)) return "";
  const walker = new Walker({});
  walker.walk(element);
  const { lines } = walker.out;
  if (!lines.some((line) => line.parts.some((part) => !isItem(part) || part.role !== "img"))) return "";
  // A menu or a dialog that opened and closed is no message.
  if (lines.some(isActionable) && !element.querySelector(MESSAGE) && !isInMessage(element)) return "";
  return squash(textOf(lines)).slice(0, MAX_LENGTH);
}

function consider(node: Node, change: MutationRecordType): void {
  const element = isElement(node) ? node : parentOf(node);
  if (!element?.isConnected || element.getElementsByTagName("*").length > MAX_ELEMENTS) return;
  if (!(change === "childList" && element === node) && !isInMessage(element)) return;
  budget--;
  // A toast often starts transparent, so look again once it has had time to fade in.
  const look = (): boolean => {
    const text = stop ? visibleText(element) : "";
    if (text && !PROGRESS.test(text))
      seen.set(text, { element, restyled: change === "attributes" && seen.get(text)?.restyled !== false });
    return text !== "";
  };
  if (!look()) setTimeout(look, 100);
}

export function watchFleeting(): void {
  if (stop) return;
  budget = MAX_CANDIDATES;
  stop = onMutations((records) => {
    // A flood of changes is a render, not a message.
    for (const { target, addedNodes, type } of records.length > MAX_CANDIDATES * 5 ? [] : records) {
      if (type !== "childList" && budget > 0) consider(target, type);
      for (const node of addedNodes) if (budget > 0) consider(node, type);
    }
  });
}

/** `before` is the reading that the action began with. */
export function takeFleeting(before: readonly Line[]): string[] {
  stop?.();
  stop = undefined;
  const gone = [...seen].filter(([text, { element, restyled }]) => {
    if (restyled && before.some(({ anchor }) => Node.prototype.contains.call(element, anchor))) return false;
    const now = visibleText(element);
    return now === "" || (!now.includes(text) && isInMessage(element));
  });
  seen.clear();
  return gone.map(([text]) => text).slice(-5);
}
