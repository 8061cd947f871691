/** Puts a page into an answer: whole, within a budget, or as what changed. */
import { ignore, PortholeError } from "../base/errors.ts";
import { DocumentGone } from "../engine/driver.ts";
import { redactUrl } from "../policy/redact.ts";
import { DEFAULT_BUDGET, type Focus, paginate } from "../snapshot/budget.ts";
import { type Difference, diffLines } from "../snapshot/diff.ts";
import { type Line, type RefOf, textOf } from "../snapshot/line.ts";
import { bare, clip, quote } from "../snapshot/quote.ts";
import { renderLine, renderSelection } from "../snapshot/render.ts";
import { beginningOf } from "../snapshot/split.ts";
import { estimateTokens, fits } from "../snapshot/tokens.ts";
import type { Call } from "./call.ts";
import { tellChallenge } from "./challenge/tell.ts";
import { focusOf, readTab, type Snapshot } from "./reader.ts";
import { SETTLE_LIMIT_MS, settle } from "./settle.ts";
import type { Tab } from "./tab.ts";

/** Room for the label and for the advice at the end. */
const FRAMING_TOKENS = 60;
const MAX_REMOVED_LINES = 6;

export const titleLine = (title: string, url: string): string => `${quote(clip(title, 150))} ${bare(redactUrl(url))}`;

export function headerOf(tab: Tab, { title, url }: Snapshot): string {
  const status = tab.documentRequest?.status ?? 0;
  return `page ${titleLine(title, tab.mask(url))}${status >= 400 && url.startsWith(tab.documentRequest?.url ?? "") ? ` (HTTP ${status})` : ""}`;
}

export interface Presentation {
  budget?: number;
  page?: number;
  /** The call had arguments that the next page needs too. */
  custom?: boolean;
  /** Narrows the lines, and keeps the focus on those that stay. */
  filter?: (line: Line) => Line | undefined;
}

export async function presentSnapshot(
  call: Call,
  tab: Tab,
  snapshot: Snapshot,
  { budget = DEFAULT_BUDGET, page = 1, custom, filter }: Presentation = {},
): Promise<void> {
  const { answer, session } = call;
  const header = headerOf(tab, snapshot);
  const narrowed = filter && new Map(snapshot.lines.map((line) => [line, filter(line)]));
  const narrow = (lines: Iterable<Line>): Line[] => [...lines].flatMap((line) => narrowed?.get(line) ?? []);
  const whole = narrowed ? narrow(snapshot.lines) : snapshot.lines;
  const room = Math.max((budget - FRAMING_TOKENS - estimateTokens(header)) * 0.95, 40);
  let pageCount = 1;
  let shown: string[] = [];
  if (fits(whole, room)) {
    if (page === 1) shown = whole.map((line) => renderLine(line, session.refs.refOf));
  } else {
    const found = await focusOf(call, tab, snapshot);
    const focus: Focus = narrowed
      ? { inView: new Set(narrow(found.inView)), modal: new Set(narrow(found.modal)) }
      : found;
    const { lines, pages } = paginate(whole, focus, room);
    pageCount = pages.length;
    shown = renderSelection(lines, pages[page - 1] ?? [], session.refs.refOf);
  }
  if (page > pageCount)
    throw new PortholeError("argument", `There is no page ${page}: this snapshot has ${pageCount}.`);
  answer.quote([header, ...shown]);
  if (whole.length === 0) answer.advice.push("The page shows nothing.");
  if (snapshot.cut)
    answer.advice.push("The page has over a million elements, or nests over 5,000 deep. The rest was not read.");
  if (page < pageCount) {
    const first = page === 1 ? ", from what is in view" : "";
    const next = custom ? `the same arguments and page=${page + 1}` : `page=${page + 1} or a target`;
    answer.advice.push(
      `Page ${page} of ${pageCount}${first}. For more: browser_snapshot with ${next}, or browser_find.`,
    );
  }
}

const shortened = (line: Line): Line => beginningOf(line, 30);

/** Indents each line only under the given lines that hold it. With no `refOf`, they are gone, and are cut short. */
function excerpt(lines: readonly Line[], refOf: RefOf | undefined, leads?: Difference["leads"]): string[] {
  const holders: number[] = [];
  return lines.flatMap((line) => {
    const lead = leads?.get(line);
    while ((holders.at(-1) ?? -1) >= (lead ? 0 : line.depth)) holders.pop();
    const text = renderLine(refOf ? line : shortened(line), refOf, line.depth - holders.length);
    holders.push(line.depth);
    return lead ? [`after${renderLine(shortened(lead), refOf, lead.depth).slice(1)}:`, text] : text;
  });
}

function removedLines({ removed, leads }: Difference): string[] {
  const more = removed.length - MAX_REMOVED_LINES;
  const shown = excerpt(removed.slice(0, MAX_REMOVED_LINES), undefined, leads);
  return more > 0 ? [...shown, `… and ${more} more lines`] : shown;
}

const pathOf = (url: string): string => url.replace(/\?[^#]*|#(?![/!]).*/gs, "");

/** Says whether it showed anything. */
async function presentChanges(
  call: Call,
  tab: Tab,
  before: Snapshot | undefined,
  after: Snapshot,
  withView: boolean,
): Promise<boolean> {
  const { answer } = call;
  const stayed = before?.document === after.document && pathOf(before.url) === pathOf(after.url);
  const difference = stayed ? diffLines(before.lines, after.lines) : undefined;
  const jumped = before?.url.split("#")[1] !== after.url.split("#")[1] && !fits(after.lines, DEFAULT_BUDGET);
  const inView = difference && (withView || jumped) ? (await focusOf(call, tab, after)).inView : new Set<Line>();
  const changed = difference?.changed.filter((line) => !inView.has(line)) ?? [];
  const lengthBefore = answer.pageLines.length;
  if (
    !before ||
    !difference ||
    !fits(
      [...changed, ...inView, ...[...difference.leads.values()].map(shortened)],
      DEFAULT_BUDGET - FRAMING_TOKENS * 5,
    )
  ) {
    await presentSnapshot(call, tab, after);
  } else {
    if (before.url !== after.url || before.title !== after.title) answer.quote([headerOf(tab, after)]);
    if (inView.size > 0)
      answer.quote([
        "in view:",
        ...excerpt(
          after.lines.filter((line) => inView.has(line)),
          call.session.refs.refOf,
        ),
      ]);
    if (changed.length > 0) answer.quote(["changed:", ...excerpt(changed, call.session.refs.refOf, difference.leads)]);
    if (difference.removed.length > 0) answer.quote(["removed:", ...removedLines(difference)]);
  }
  // A result that was drawn twice has not gone.
  const gone = after.fleeting.filter(
    (text) => !(difference?.changed ?? after.lines).some((line) => textOf(line).replace(/\s+/g, " ") === text),
  );
  answer.quote(gone.map((text) => `appeared and went: ${quote(text)}`));
  return answer.pageLines.length > lengthBefore;
}

function checkArrival(call: Call, tab: Tab): void {
  const { gate } = call.session;
  const { refusal } = tab.effects;
  tab.effects.refusal = undefined;
  if (refusal) throw gate.errorFor(refusal);
  if (tab.page.mainFrame.state !== "navigating") call.session.checkShown(tab);
  if (!tab.page.mainFrame.failed || tab.page.mainFrame.state === "navigating") return;
  const reason = gate.refusals.explain(tab.url, tab.documentRequest?.failure ?? "");
  const status = tab.documentRequest?.status ?? 0;
  const advice = /CERT/.test(reason)
    ? "The user can trust a self-signed certificate with browser.self_signed in config.yaml."
    : "Check the address, or go back.";
  tab.logs.newErrors = 0;
  throw new PortholeError("navigation", `The page did not load. ${advice}`, {
    pageLines: [`${bare(redactUrl(tab.mask(tab.url)))} ${quote(status >= 400 ? `HTTP ${status}` : reason)}`],
  });
}

/** Runs `work` on the page at rest, and again whenever the page navigates under it. Undefined: it is still loading. */
export async function whenSettled<T>(
  call: Call,
  tab: Tab,
  work: () => Promise<T>,
  deadline: number = call.now() + SETTLE_LIMIT_MS,
): Promise<T | undefined> {
  for (let overtime = 0; overtime < 3; overtime += Number(call.now() >= deadline)) {
    await settle(call, tab, deadline);
    checkArrival(call, tab);
    if (tab.page.mainFrame.state === "navigating") return undefined;
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof DocumentGone)) throw error;
    }
  }
  throw new PortholeError(
    "navigation",
    "The page keeps navigating, and cannot be read. Go elsewhere with browser_navigate.",
  );
}

/**
 * Asks the page at rest whether an action has held, in the same exchange as the reading. What it gives is called
 * after the reading, and fails if the page has undone the change.
 */
export type Check = () => Promise<() => void | Promise<void>>;

export interface Report {
  /** Give the whole page, not what changed. */
  fresh?: boolean;
  /** The answer has said enough if nothing changed. */
  quiet?: boolean;
  /** Give the lines that are in view, with any others that changed. */
  withView?: boolean;
  check?: Check;
  deadline?: number;
}

/** Waits for the page to come to rest, and answers with what it has become. */
export async function report(
  call: Call,
  tab: Tab,
  { fresh, quiet, withView, check, deadline }: Report = {},
): Promise<void> {
  const read = async (): Promise<{ checked: ReturnType<Check> | undefined }> => {
    const reading = readTab(call, tab);
    const checked = check?.();
    checked?.catch(ignore);
    const snapshot = await reading;
    const { baseline, glimpse } = tab;
    const shown =
      (await presentChanges(call, tab, fresh ? undefined : baseline, snapshot, !!withView)) ||
      // The page may be back as it was, after the agent saw a part of it otherwise.
      (!!glimpse && (await presentChanges(call, tab, glimpse, snapshot, false)));
    tab.glimpse = undefined;
    tellChallenge(call, tab, snapshot);
    tab.baseline = snapshot;
    call.unchanged = !shown && !quiet;
    return { checked };
  };
  const done = await whenSettled(call, tab, read, deadline);
  const verdict = await (done?.checked ?? check?.());
  await verdict?.();
}
