/** Waits, inside one document, for the work that an action caused. */
import { runsCallbacks, shadowOf } from "../dom.ts";
import type { Calm } from "../protocol.ts";
import { allAnimations, mutationCount, noteAction, onMutations } from "./changes.ts";
import { BEGIN, PROGRESS } from "./channel.ts";
import { watchFleeting } from "./fleeting.ts";
import { askHook, NO_REPORT } from "./report.ts";

const MAX_ANIMATION_MS = 1_200;
/** Messages or frames that go on past this are a loop, not a render. */
const MAX_CHURN_MS = 1_500;
/** A page that has loaded with plenty to read is not kept waiting for its later timers. */
const LOADED_TIMER_MS = 150;
/** How long a page with little to read may take to fire `load`, on which some apps start, or to show anything. */
const LOAD_EVENT_MS = 1_500;
/** With no hook to tell of timers, a document is at rest when it has not changed for this long. */
const QUIET_MS = 550;
const PLENTY_OF_TEXT = 2_000;
const BUSY_MARKS = "[aria-busy=true],[role=progressbar]:not([aria-valuenow]),[class*=skeleton i],[class*=spinner i]";
/** Animating these changes neither what can be read nor where it is. */
const COSMETIC =
  /color|shadow|outline|background|fill|stroke|decoration|radius|^(offset|computedOffset|easing|composite)$/i;

let acted = false;
let begunAt = 0;
let earlierAnimations = new WeakSet<Animation>();
let scrolled = false;
let downloading = false;
let framedAt = 0;
let changeSeenAt = 0;

/** Resolves when `start` calls back or the time is up, and then undoes what `start` set up. */
function until(limitMs: number, start: (done: () => void) => (() => void) | undefined): Promise<void> {
  if (!runsCallbacks()) return Promise.resolve();
  return new Promise((resolve) => {
    const done = (): void => {
      clearTimeout(timer);
      undo?.();
      resolve();
    };
    const timer = setTimeout(done, limitMs);
    const undo = start(done);
  });
}

function nextTask(): Promise<void> {
  if (!runsCallbacks()) return Promise.resolve();
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = (): void => {
      port1.close();
      resolve();
    };
    port2.postMessage(0);
  });
}

/** Frames that are out of view draw nothing, hence the limit. */
export async function nextFrame(): Promise<void> {
  await until(100, (done) => void requestAnimationFrame(done));
  await nextTask();
}

/** Resolves at once if the document has changed since the last such call. */
export async function nextChange(limitMs: number): Promise<void> {
  if (mutationCount() === changeSeenAt) await until(limitMs, onMutations);
  changeSeenAt = mutationCount();
}

const nextProgress = (limitMs: number): Promise<void> =>
  until(limitMs, (done) => {
    performance.addEventListener(PROGRESS, done);
    return () => performance.removeEventListener(PROGRESS, done);
  });

/** Whether an animation will end soon, and changes what is shown or where. */
export function isBrief(animation: Animation): boolean {
  const { effect } = animation;
  if (animation.playState !== "running" || !(effect instanceof KeyframeEffect)) return false;
  const end = effect.getComputedTiming().endTime;
  if (typeof end !== "number" || end > MAX_ANIMATION_MS || effect.pseudoElement) return false;
  return effect.getKeyframes().some((frame) => Object.keys(frame).some((property) => !COSMETIC.test(property)));
}

function looksUnfinished(): boolean {
  const { body } = document;
  if (!body) return false;
  if ([...document.querySelectorAll(BUSY_MARKS)].slice(0, 10).some((each) => each.checkVisibility())) return true;
  if (body.getElementsByTagName("*").length > 500) return false;
  const text = body.innerText;
  return /\b(loading|please wait)\b/i.test(text) || (text.length < 40 && !body.querySelector("a,button,input"));
}

/** Only a script can be about to fill such a page, by means that may not be followed: a socket, an interval. */
function showsNothingYet(): boolean {
  const { body, scripts } = document;
  if (window !== top || !body || scripts.length === 0 || body.getElementsByTagName("*").length > 50) return false;
  const filled =
    body.querySelector("a,button,input,textarea,select,img,svg,canvas,iframe,video") ||
    [...body.querySelectorAll("*")].some(shadowOf);
  return !filled && /^\W*((loading|please wait).{0,30})?$/is.test(body.innerText.trim());
}

const refreshesSoon = (): boolean =>
  /^\s*[01](\.\d*)?\s*[;,]\s*\S/.test(
    document.querySelector<HTMLMetaElement>("meta[http-equiv=refresh i]")?.content ?? "",
  );

const hasPlentyToRead = (): boolean => (document.body?.innerText.length ?? 0) > PLENTY_OF_TEXT && !looksUnfinished();

/** Scroll events and the observers that they wake come only with the next frame. */
export function noteScroll(): void {
  scrolled = true;
}

function noteDownload(event: Event): void {
  downloading ||= typeof (event as { downloadRequest?: unknown }).downloadRequest === "string";
}

export function beginAction(): void {
  acted = true;
  downloading = false;
  (globalThis as { navigation?: EventTarget }).navigation?.addEventListener("navigate", noteDownload);
  begunAt = performance.now();
  earlierAnimations = new WeakSet(allAnimations());
  framedAt = mutationCount();
  noteAction();
  watchFleeting();
  if (runsCallbacks()) performance.dispatchEvent(new CustomEvent(BEGIN));
}

export async function settle(limitMs: number): Promise<Calm> {
  if (!runsCallbacks()) return { quiet: true, background: [], unread: [], unfinished: false, downloading: false };
  const start = performance.now();
  if (!acted && begunAt === 0) {
    begunAt = start;
    framedAt = -1;
  }
  const first = askHook();
  let report = first ?? NO_REPORT;
  let plenty: boolean | undefined;
  let quiet = false;
  /** The count of mutations when the last quiet period began. Each call has one: a request may just have ended. */
  let quietAt: number | undefined;
  for (let left = limitMs; left > 0 && !quiet; left = start + limitMs - performance.now()) {
    const { steps } = report;
    await nextTask();
    report = askHook() ?? NO_REPORT;
    const elapsed = performance.now() - begunAt;
    if (report.pending > 0 && !acted) plenty ??= hasPlentyToRead();
    if (report.pending > 0 && !(plenty && elapsed + report.dueIn > LOADED_TIMER_MS)) {
      await nextProgress(Math.min(left, Math.max(report.dueIn, 0) + 100));
      continue;
    }
    if (!acted && document.readyState !== "complete" && elapsed < LOAD_EVENT_MS) {
      plenty ??= hasPlentyToRead();
      if (!plenty) {
        await until(LOAD_EVENT_MS - elapsed, (done) => void addEventListener("load", done, { once: true }));
        continue;
      }
    }
    if (!acted && elapsed < LOAD_EVENT_MS && (showsNothingYet() || refreshesSoon())) {
      await until(Math.min(left, LOAD_EVENT_MS - elapsed), onMutations);
      continue;
    }
    if (!first && (quietAt === undefined || (quietAt !== mutationCount() && elapsed < MAX_CHURN_MS))) {
      quietAt = mutationCount();
      await until(QUIET_MS, onMutations);
      continue;
    }
    if (report.steps !== steps && performance.now() - start < MAX_CHURN_MS && !plenty) continue;
    const animation = allAnimations().find((each) => !earlierAnimations.has(each) && isBrief(each));
    if (animation) {
      earlierAnimations.add(animation);
      if (elapsed > MAX_CHURN_MS * 2) continue;
      await until(Math.min(left, MAX_ANIMATION_MS), (done) => void animation.finished.then(done, done));
      continue;
    }
    quiet = !scrolled && !(report.observes && framedAt !== Infinity && framedAt !== mutationCount());
    if (!quiet) {
      scrolled = false;
      framedAt = Infinity; // One frame is enough; a clock would otherwise ask for one after another.
      await nextFrame();
    }
  }
  const { background, unread } = report;
  return { quiet, background, unread, unfinished: !acted && looksUnfinished(), downloading };
}
