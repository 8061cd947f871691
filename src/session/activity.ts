/** Decides which requests an action still has to wait for. Pure. */
import type { Request } from "../engine/driver.ts";

export interface Started {
  request: Pick<Request, "url" | "method" | "kind" | "done" | "status">;
  at: number;
  /** It came from a document that was loading, not from one that the agent acted on. */
  onLoad: boolean;
  /** It is for, or from, a frame inside the page. */
  inFrame: boolean;
  /** The page has the response, and does not read its body. */
  unread?: boolean;
}

/** How long to wait, where a request is not simply waited for to the end. */
const PATIENCE_MS = { longPoll: 300, repeat: 1_000, frame: 1_500, onLoad: 2_500 };
/** These go by a URL's host and path. The words of a query, or of a folder, may well be the page's subject. */
const LONG_POLL =
  /\/(sockjs|(socket|engine)\.io|signalr|cometd?|livereload)\/|[/_.-]((long[_-]?)?poll(ing)?|hmr|heartbeat)\/?$/i;
const TELEMETRY =
  /^[^/]*\b(doubleclick|googletagmanager|google-analytics|ingest\.(\w+\.)?sentry)\.|\/(telemetry|beacon|collect|analytics(\.min)?\.js)\/?$/i;

function patienceFor({ request, onLoad, inFrame, unread }: Started, repeats: number, unfinished: boolean): number {
  if (request.kind === "document" && !inFrame) return 0; // The frame's own state covers it.
  if (!/^(document|script|stylesheet|fetch)$/.test(request.kind) || (unread && !request.done)) return 0;
  const place = request.url.replace(/^\w+:\/\/|[?#].*/gs, "");
  const polls = LONG_POLL.test(place) || /[?&]transport=(long)?polling/i.test(request.url);
  if (request.kind === "fetch" && request.method === "GET" && polls) return PATIENCE_MS.longPoll;
  if (request.method === "GET" && repeats > 0) return repeats > 3 ? 0 : PATIENCE_MS.repeat;
  if (!onLoad) return request.method === "POST" && TELEMETRY.test(place) ? PATIENCE_MS.longPoll : Infinity;
  if (TELEMETRY.test(place)) return 0;
  return unfinished ? Infinity : inFrame ? PATIENCE_MS.frame : PATIENCE_MS.onLoad;
}

/**
 * The requests that the action caused, each with the time until which it is waited for.
 * `background` has one entry for each request of code that was running before the action.
 */
export function awaited<T extends Started>(
  started: readonly T[],
  background: readonly string[],
  unfinished: boolean,
): Map<T, number> {
  const spare = new Map<string, number>();
  for (const { request } of started) spare.set(request.url, (spare.get(request.url) ?? 0) + 1);
  const polled = new Set(background.map((url) => url.replace(/#.*/s, "")));
  for (const url of background) spare.set(url, (spare.get(url) ?? 0) - 1);
  const seen = new Map<string, number>();
  const until = new Map<T, number>();
  for (const each of started) {
    const { url } = each.request;
    const repeats = seen.get(url) ?? 0;
    seen.set(url, repeats + 1);
    // Where the action asks for what a poll asks for too, its request is among the first.
    const own = spare.get(url) ?? 0;
    if (polled.has(url) && (own <= 0 || repeats > own)) continue;
    const patience = patienceFor(each, polled.has(url) ? 0 : repeats, unfinished);
    if (patience > 0) until.set(each, each.at + patience);
  }
  return until;
}
