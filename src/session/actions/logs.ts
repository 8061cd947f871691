/** Shows a tab's console messages and requests. */
import { PortholeError } from "../../base/errors.ts";
import { within } from "../../base/time.ts";
import type { ConsoleMessage, Request } from "../../engine/driver.ts";
import { redactBody, redactHeader, redactUrl, redactUrlsIn } from "../../policy/redact.ts";
import { bare, clip, quote } from "../../snapshot/quote.ts";
import { estimateTokens } from "../../snapshot/tokens.ts";
import type { Call } from "../call.ts";
import { refusalLine } from "../guard/refusals.ts";
import { type Logged, type Logs, MAX_ENTRIES } from "../logs.ts";
import { refuseIfSignedIn } from "../targets.ts";

export const LEVELS = ["error", "warning", "info", "debug"] as const;
const BUDGET = 4_000;
const MAX_BODY_LENGTH = 4_000;
const BODY_LIMIT_MS = 2_000;

interface Query {
  filter?: string;
  all?: boolean;
}

/** Logs need nothing from the page, so they can be read while it is stuck, crashed or showing a dialog. */
function logsOf({ session }: Call): Logs {
  const { tabs } = session;
  if (!tabs.current) throw tabs.missing();
  session.checkShown(tabs.current);
  return tabs.current.logs;
}

/** A line, and the words that it was cut and quoted from. */
type Listed = [line: string, whole: string];

/** Shows the newest lines that fit. */
function list(
  call: Call,
  lines: Listed[],
  filter: string | undefined,
  kind: string,
  entries: readonly Logged<unknown>[],
): void {
  const { answer, session } = call;
  const wanted = filter?.toLowerCase() ?? "";
  const holds = (text: string): boolean => text.toLowerCase().includes(wanted);
  const matching = lines.flatMap(([line, whole]) => {
    const shown = session.mask(line);
    return holds(shown) || holds(session.mask(whole)) ? shown : [];
  });
  let left = BUDGET;
  const start = matching.findLastIndex((line) => {
    left -= estimateTokens(line);
    return left < 0;
  });
  answer.quote(matching.slice(start + 1));
  if (matching.length === 0)
    answer.notes.push(`No ${kind}${lines.length > 0 ? ` match the filter, of ${lines.length}` : ""}.`);
  if (start >= 0) answer.advice.push(`${start + 1} earlier ${kind} are left out. Narrow them down with filter.`);
  if ((entries[0]?.index ?? 1) > 1) answer.advice.push(`Only the last ${MAX_ENTRIES} ${kind} are kept.`);
}

const messageLine = ({ level, text, source }: ConsoleMessage): string =>
  `${level} ${quote(clip(redactUrlsIn(text), 1_000))}${source ? ` ${bare(redactUrl(source), 150)}` : ""}`;

export function consoleMessages(
  call: Call,
  { level = "info", filter, all }: Query & { level?: ConsoleMessage["level"] },
): void {
  const logs = logsOf(call);
  const wanted = logs.messages.filter(
    (each) => (all || logs.isCurrent(each)) && LEVELS.indexOf(each.entry.level) <= LEVELS.indexOf(level),
  );
  logs.newErrors = 0;
  list(
    call,
    wanted.map(({ entry }) => [messageLine(entry), redactUrlsIn(entry.text)]),
    filter,
    "console messages",
    logs.messages,
  );
  if (call.session.tabs.current?.page.hidesErrors)
    call.answer.advice.push("Uncaught errors are not listed, because browser.stealth is on.");
}

function requestLine(
  { session }: Call,
  { index, entry: { method, url, status, failure, done } }: Logged<Request>,
): string {
  const failed =
    failure && !(status && /ABORTED/.test(failure))
      ? `failed ${quote(session.gate.refusals.explain(url, failure))}`
      : "";
  const outcome = [status, failed || (done || status ? "" : "pending")].filter(Boolean).join(" ");
  return `${index}. ${bare(method, 20)} ${bare(redactUrl(session.mask(url)), 200)} ${outcome}`;
}

async function requestDetails(call: Call, logged: Logged<Request>): Promise<void> {
  const { headers, body, responseHeaders = {}, responseBody } = logged.entry;
  const { mask } = call.session;
  const headerLines = (all: Record<string, string>): string[] =>
    Object.entries(all)
      .slice(0, 40)
      .map(([name, value]) => `  ${bare(name, 60)}: ${quote(clip(redactHeader(name, mask(value)), 300))}`);
  const bodyLines = (title: string, text: string | undefined): string[] =>
    text ? [`${title} body: ${quote(clip(redactBody(mask(text), title === "response"), MAX_BODY_LENGTH))}`] : [];
  // A document's source can hold what the snapshot withholds, such as the value of a password field.
  const response =
    logged.entry.kind === "document" ? undefined : await call.wait(within(BODY_LIMIT_MS, responseBody()));
  call.answer.quote([
    requestLine(call, logged),
    "request headers:",
    ...headerLines(headers),
    ...bodyLines("request", body),
    "response headers:",
    ...headerLines(responseHeaders),
    ...bodyLines("response", response),
  ]);
}

export async function networkRequests(call: Call, query: Query & { index?: number; static?: boolean }): Promise<void> {
  const logs = logsOf(call);
  if (query.index !== undefined) {
    refuseIfSignedIn(call.session.tabs.current, "The content of a request");
    const logged = logs.requests.find(({ index }) => index === query.index);
    if (!logged)
      throw new PortholeError("argument", `There is no request ${query.index} in the log. List the requests first.`);
    return requestDetails(call, logged);
  }
  const current = logs.requests.filter((each) => query.all || logs.isCurrent(each));
  const isRoutine = ({ kind, failure, status = 0, url }: Request): boolean =>
    url.endsWith("/favicon.ico") || (/^(script|stylesheet|image|font)$/.test(kind) && !failure && status < 400);
  const wanted = current.filter(({ entry }) => query.static || query.filter || !isRoutine(entry));
  // Preconnects, workers and navigations that never began are seen by the guard alone.
  const logged = new Set(
    logs.requests.flatMap(({ entry }) =>
      entry.failure && !/ABORTED/.test(entry.failure) ? URL.parse(entry.url)?.host : [],
    ),
  );
  const unseen = call.session.gate.refusals.log.filter(
    ({ url, at }) => (query.all || at >= logs.pageSince) && !logged.has(URL.parse(url)?.host),
  );
  list(
    call,
    [
      ...wanted.map((each): Listed => [requestLine(call, each), redactUrl(call.session.mask(each.entry.url))]),
      ...[...new Set(unseen.map(refusalLine))].map((line): Listed => [line, ""]),
    ],
    query.filter,
    "requests",
    logs.requests,
  );
  if (wanted.length < current.length)
    call.answer.advice.push(
      `${current.length - wanted.length} scripts, styles and images that loaded are left out; static=true shows them.`,
    );
}
