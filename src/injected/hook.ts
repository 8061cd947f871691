/**
 * Runs in the page's own world, the only place where timers can be seen. It tells work that an action caused from
 * work that was running before: each callback inherits the cause of the code that scheduled it.
 */
import { ASK, BEGIN, INTERNALS, PROGRESS, REPORT, type Report } from "./watch/channel.ts";

type Callable = (...args: never[]) => unknown;

interface Cause {
  /** The action that it descends from. Anything else is background. */
  action: number;
  /** The timer delays that add up to it, in milliseconds. */
  waited: number;
  /** The last of those delays. */
  delay?: number;
  /** The timer callbacks that it descends from. */
  chain: unknown[];
}

const MAX_TIMER_MS = 1_250;
const MAX_CHAIN_MS = 2_000;
const MAX_LOOP_MS = 1_200;
const MAX_LOOP_STEP_MS = 250;
const FRAME_MS = 16;
const REPLY_MS = 1_000;
const SLOW_CALL_MS = 5_000;
/** A cause lasts through this many promise hops after its callback. */
const MICROTASK_HOPS = 24;

const ARIA_NAMES =
  "Label Checked Selected Expanded Pressed Disabled ReadOnly Required Invalid Current HasPopup Level ValueNow ValueText".split(
    " ",
  );

// Taken before any script of the page can replace them.
const { apply } = Reflect;
const { stringify } = JSON;
const { addEventListener, dispatchEvent } = EventTarget.prototype;
const { toString: sourceOf } = Function.prototype;
const { then } = Promise.prototype;
const { queueMicrotask, CustomEvent, Proxy: Wrapper, performance: channel } = globalThis;
const now = performance.now.bind(performance);
const listen = (target: EventTarget, type: string, listener: () => void, once = false): void =>
  apply(addEventListener, target, [type, listener, { capture: true, once }]);
const emit = (type: string, detail?: string): boolean =>
  apply(dispatchEvent, channel, [new CustomEvent(type, { detail })]);

const BACKGROUND: Cause = { action: -1, waited: 0, chain: [] };
/** Action 0 is the load of the document. */
let root: Cause = { action: 0, waited: 0, chain: [] };
let current: Cause | undefined;
let lastPost: Cause | undefined;
let hops = 0;
let steps = 0;
let observes = false;
let closes = false;
let shadows = 0;
let watched = false;
let background: string[] = [];
/** What the action is owed, with the time when each is due and when it is given up. */
const owed = new Map<unknown, { due: number; until: number }>();
/** The action's responses, until the page has read them whole. True for one that it reads through a clone. */
const responses = new Map<Response, boolean>();
const causes = new WeakMap<object, Cause>();

function causeNow(): Cause {
  if (current) return current;
  const source = window.event?.target;
  if (source instanceof MessagePort) return lastPost ?? root;
  const pushed = source instanceof EventSource || source instanceof WebSocket || source instanceof Worker;
  return (source && causes.get(source)) || (pushed ? BACKGROUND : root);
}

const isCaused = (cause: Cause): boolean => cause.action === root.action;

function fade(): void {
  if (--hops > 0) queueMicrotask(fade);
  else current = undefined;
}

function enter(cause: Cause): void {
  current = cause;
  if (isCaused(cause)) steps++;
  if (hops === 0) queueMicrotask(fade);
  hops = MICROTASK_HOPS;
}

function owe(key: unknown, dueIn: number, patience: number): void {
  const time = now();
  if (owed.size > 1_000) for (const [each, { until }] of owed) if (until < time) owed.delete(each);
  owed.set(key, { due: time + dueIn, until: time + dueIn + patience });
}

function pay(key: unknown): void {
  if (owed.delete(key) && watched) emit(PROGRESS);
}

function wrap(
  owner: object | undefined,
  name: string,
  around: (call: () => unknown, args: unknown[], self: never) => unknown,
): void {
  const methods = owner as Record<string, Callable> | undefined;
  const original = methods?.[name];
  if (!methods || !original) return;
  methods[name] = new Wrapper(original, {
    apply: (target, self, args) => around(() => apply(target, self, args), args, self as never),
  });
}

/** Spots a clock before its first tick. */
function setsItselfAgain(callback: object): boolean {
  const { name } = callback as Callable;
  return typeof name === "string" && name !== "" && apply(sourceOf, callback, []).includes(`setTimeout(${name},`);
}

function wrapScheduler(name: string, cancel: string, delayOf: (args: unknown[]) => number, repeats = false): void {
  const kind = cancel === "clearInterval" ? "clearTimeout" : cancel; // Either function clears either timer.
  wrap(window, name, (call, args) => {
    const callback = args[0];
    if (typeof callback !== "function") return call();
    const delay = delayOf(args);
    let cause = causeNow();
    let key: string;
    const schedule = (): void => {
      if (!isCaused(cause)) return;
      const waited = cause.waited + Math.max(delay, 4);
      // A debounce sets its timer again for the time that is left, which is less each time.
      const again = cause.chain.includes(callback) && delay >= (cause.delay ?? 0);
      const loops =
        repeats ||
        again ||
        cause.chain.length > 8 ||
        (root.action === 0 && delay > MAX_LOOP_STEP_MS && setsItselfAgain(callback));
      // A loop is a clock or a poll, unless it is quick and the agent started it. Then it may be a progress bar.
      const limit = !loops ? MAX_CHAIN_MS : delay > MAX_LOOP_STEP_MS ? 0 : root.action > 0 ? MAX_LOOP_MS : FRAME_MS * 3;
      const waits = delay <= MAX_TIMER_MS && waited <= limit;
      cause = waits ? { action: cause.action, waited, delay, chain: [...cause.chain.slice(-8), callback] } : BACKGROUND;
      if (waits) owe(key, delay, delay === FRAME_MS ? 200 : 1_000);
    };
    args[0] = function (this: unknown, ...given: unknown[]): unknown {
      enter(cause);
      pay(key);
      if (repeats) schedule();
      return apply(callback, this, given);
    };
    const id = call();
    key = kind + id;
    schedule();
    return id;
  });
  wrap(window, cancel, (call, args) => {
    pay(kind + args[0]);
    return call();
  });
}

const statedDelay = (args: unknown[]): number => Math.max(Number(args[1]) || 0, 0);
wrapScheduler("setTimeout", "clearTimeout", statedDelay);
wrapScheduler("setInterval", "clearInterval", statedDelay, true);
wrapScheduler("requestAnimationFrame", "cancelAnimationFrame", () => FRAME_MS);
wrapScheduler("requestIdleCallback", "cancelIdleCallback", () => FRAME_MS);

/** Carries the cause over a promise, and with `patience` waits for it too. */
function follow(promise: unknown, patience: number, note?: (value: never) => void): unknown {
  const cause = causeNow();
  if (patience > 0 && isCaused(cause)) owe(promise, 0, patience);
  const resume = (): void => {
    enter(cause);
    pay(promise);
  };
  return apply(then, promise, [
    (value: unknown) => {
      resume();
      if (isCaused(cause)) note?.(value as never);
      return value;
    },
    (error: unknown) => {
      resume();
      throw error;
    },
  ]);
}

function noteRequest(address: unknown): void {
  if (isCaused(causeNow()) || background.length >= 200) return;
  background[background.length] = address instanceof Request ? address.url : `${address}`;
}

function noteResponse(response: Response): void {
  if (responses.size >= 200) responses.clear();
  responses.set(response, false);
}

// The driver sees requests themselves. Here they only pass their cause on.
wrap(window, "fetch", (call, args) => {
  noteRequest(args[0]);
  return follow(call(), 0, noteResponse);
});
wrap(Response.prototype, "clone", (call, _args, response: Response) => {
  if (responses.has(response)) responses.set(response, true);
  return call();
});
wrap(XMLHttpRequest.prototype, "open", (call, args, request: XMLHttpRequest) => {
  noteRequest(args[1]);
  causes.set(request, causeNow());
  return call();
});
wrap(ReadableStreamDefaultReader.prototype, "read", (call) => follow(call(), 0));
const SLOW_CALLS: [object | undefined, string, number][] = [
  [Response.prototype, "json text blob arrayBuffer formData", 250],
  [Blob.prototype, "text arrayBuffer", SLOW_CALL_MS],
  [
    globalThis.SubtleCrypto?.prototype,
    "digest encrypt decrypt sign verify deriveBits deriveKey importKey generateKey",
    SLOW_CALL_MS,
  ],
  [globalThis.Clipboard?.prototype, "writeText readText", REPLY_MS],
  [(globalThis as { Scheduler?: Callable }).Scheduler?.prototype, "postTask yield", REPLY_MS],
];
for (const [owner, names, patience] of SLOW_CALLS) {
  for (const name of names.split(" "))
    wrap(owner, name, (call, _args, self) => follow(call(), patience, () => responses.delete(self)));
}

function awaitReply(source: EventTarget, types: string[]): void {
  const cause = causeNow();
  if (!isCaused(cause)) return;
  owe(source, 0, root.action > 0 ? REPLY_MS : REPLY_MS / 4);
  const reply = (): void => {
    if (!owed.has(source)) return;
    enter(cause);
    pay(source);
  };
  for (const type of types) listen(source, type, reply, true);
}

const REPLYING_CALLS: [object, string, string[], "self" | "result" | "window"][] = [
  [WebSocket.prototype, "send", ["message", "close"], "self"],
  [Worker.prototype, "postMessage", ["message", "error"], "self"],
  [FileReader.prototype, "readAsText readAsDataURL readAsArrayBuffer", ["loadend"], "self"],
  [IDBFactory.prototype, "open", ["success", "error"], "result"],
  [IDBDatabase.prototype, "transaction", ["complete", "abort"], "result"],
  [History.prototype, "back forward go", ["popstate"], "window"],
];
for (const [owner, names, types, from] of REPLYING_CALLS) {
  for (const name of names.split(" ")) {
    wrap(owner, name, (call, _args, self: EventTarget) => {
      const result = call();
      awaitReply(from === "self" ? self : from === "window" ? window : (result as EventTarget), types);
      return result;
    });
  }
}

// `window.postMessage` is left alone: a wrapper would change the sender that the receiver sees.
wrap(MessagePort.prototype, "postMessage", (call) => {
  lastPost = causeNow();
  if (isCaused(lastPost)) steps++;
  return call();
});
listen(window, "message", () => {
  if (window.event instanceof MessageEvent && window.event.source === window) steps++;
});
for (const { prototype } of [IntersectionObserver, ResizeObserver]) {
  wrap(prototype, "observe", (call) => {
    observes = true;
    return call();
  });
}
wrap(Element.prototype, "attachShadow", (call, _args, host: Element) => {
  const shadow = call() as ShadowRoot;
  closes ||= shadow.mode === "closed";
  if (host.isConnected) shadows++;
  return shadow;
});
wrap(HTMLElement.prototype, "attachInternals", (call, _args, element: HTMLElement) => {
  const internals = call() as Record<string, unknown>;
  listen(element, INTERNALS, () => {
    const stated: Record<string, unknown> = { role: internals.role };
    for (const name of ARIA_NAMES) stated[`aria-${name.toLowerCase()}`] = internals[`aria${name}`];
    emit(INTERNALS, stringify(stated));
  });
  return internals;
});
wrap(Document.prototype, "startViewTransition", (call) => {
  const transition = call() as ViewTransition;
  const done = (): void => pay(transition);
  owe(transition, 0, REPLY_MS);
  apply(then, transition.updateCallbackDone, [done, done]);
  return transition;
});

listen(channel, BEGIN, () => {
  root = { action: root.action + 1, waited: 0, chain: [] };
  current = undefined;
  background = [];
  owed.clear();
  responses.clear();
});
listen(channel, ASK, () => {
  const time = now();
  const report: Report = { pending: 0, dueIn: SLOW_CALL_MS, steps, observes, closes, shadows, background, unread: [] };
  // The driver knows a response by its address, which several can share.
  const reading = new Set<string>();
  for (const [{ url, bodyUsed }, cloned] of responses) if (bodyUsed || cloned) reading.add(url);
  for (const [{ url }] of responses) if (!reading.has(url)) report.unread[report.unread.length] = url;
  for (const [key, { due, until }] of owed) {
    if (until < time) {
      owed.delete(key);
    } else {
      report.pending++;
      if (due - time < report.dueIn) report.dueIn = due - time;
    }
  }
  watched = report.pending > 0;
  emit(REPORT, stringify(report));
});
