/** Waits for what an action caused: navigations, requests, and the work inside each document. */
import { within } from "../base/time.ts";
import type { Frame } from "../engine/driver.ts";
import type { Calm } from "../injected/protocol.ts";
import { redactUrl } from "../policy/redact.ts";
import { bare } from "../snapshot/quote.ts";
import { awaited, type Started } from "./activity.ts";
import type { Call } from "./call.ts";
import { Effects, type Tab } from "./tab.ts";

export const SETTLE_LIMIT_MS = 7_500;
/** How often to look at what ends with no event. */
const GLANCE_MS = 20;
/** A tab that was announced opens, and starts to load, within this or never. */
const START_MS = 400;
const NEW_TAB_MS = 3_000;
const DOWNLOAD_MS = 5_000;
const FRAME_MS = 1_500;
const SLICE_MS = 1_000;
const BODY_MS = 50;
const MAX_NAMED = 3;

/** Its headers have come, and its body has not. */
const isAnswered = ({ status, done }: Started["request"]): boolean => status !== undefined && !done;

/** Marks the start of an action: whatever is running now is background. */
export async function begin(call: Call, tab: Tab): Promise<void> {
  tab.effects = new Effects(tab.page.frames());
  tab.logs.actionBegins();
  const [main, ...inner] = tab.shownFrames() as [Frame, ...Frame[]];
  await call.step(
    Promise.all([
      main.call("beginAction"),
      ...inner.map((frame) => tab.askFrame(frame, () => frame.call("beginAction"))),
    ]),
  );
}

class Settling {
  private readonly start: number;
  /** Requests whose results the page has had a turn to use. */
  private readonly digested = new Set<Started>();
  private pending: Started[] = [];

  constructor(
    private readonly call: Call,
    private readonly tab: Tab,
    private readonly deadline: number,
  ) {
    this.start = call.now();
  }

  private get left(): number {
    return this.deadline - this.call.now();
  }

  /** Says whether the page came to rest. What it was still waiting for is in `stillLoading`. */
  async run(): Promise<boolean> {
    while (this.left > 0) {
      if (await this.awaitDocument()) continue;
      this.call.session.checkShown(this.tab);
      if (await this.isAtRest()) return true;
    }
    return false;
  }

  stillLoading(): string[] {
    const { tab } = this;
    const own = /navigating|parsing/.test(tab.page.mainFrame.state) ? [tab.documentRequest?.url ?? tab.url] : [];
    return [...new Set([...own, ...this.pending.flatMap(({ request }) => (request.done ? [] : request.url))])];
  }

  private pause(limitMs: number): Promise<void> {
    return this.call.wait(this.tab.nextChange(Math.min(limitMs, this.left)));
  }

  /** Waits a while if the main frame is between documents, and says whether it did. */
  private async awaitDocument(): Promise<boolean> {
    const { call, tab } = this;
    const { mainFrame } = tab.page;
    if (mainFrame.state === "ready") return false;
    const paused = call.now();
    await this.pause(mainFrame.state === "requested" ? GLANCE_MS : SLICE_MS / 2);
    // A document that parses in silence may be stuck in a script.
    if (mainFrame.state === "parsing" && call.now() - paused >= SLICE_MS / 4)
      await call.step(tab.unlessLeaving(mainFrame.call("ping")));
    return true;
  }

  private async isAtRest(): Promise<boolean> {
    const { call, tab } = this;
    const { mainFrame } = tab.page;
    const { effects } = tab;
    const { document, state } = mainFrame;
    const finished = effects.requests.filter(({ request }) => request.done);
    const answered = effects.requests.filter(({ request }) => isAnswered(request));
    const slice = Math.min(this.left, SLICE_MS);
    const shown = new Set(tab.shownFrames());
    const early = call.now() - this.start < FRAME_MS;
    const isNew = (frame: Frame): boolean => !effects.documents.has(frame.document);
    const inner = tab.page.frames().filter((frame) => frame.parent && (isNew(frame) ? early : shown.has(frame)));
    const innerDocuments = inner.map((frame) => frame.document).join();
    const asked = inner.map((frame) => tab.askFrame(frame, () => frame.call("settle", slice), slice + SLICE_MS));
    const calms = await call.step(tab.unlessLeaving(Promise.all([mainFrame.call("settle", slice), ...asked])));
    if (!calms || mainFrame.document !== document || mainFrame.state !== state) return false;

    for (const each of finished) this.digested.add(each);
    const known = calms.filter((calm): calm is Calm => calm !== undefined);
    effects.background = known.flatMap((calm) => calm.background);
    const unread = new Set(known.flatMap((calm) => calm.unread));
    for (const each of answered) each.unread = unread.has(each.request.url);
    const until = awaited(effects.requests, effects.background, calms[0].unfinished);
    const owed = [...until].filter(
      ([each, time]) =>
        !this.digested.has(each) && !each.request.frame?.detached && (each.request.done || time > Date.now()),
    );
    this.pending = [...until].flatMap(([each, time]) => (time - each.at > SLICE_MS ? each : []));
    if (known.some((calm) => !calm.quiet)) return false;
    if (inner.map((frame) => frame.document).join() !== innerDocuments) return false;
    if (owed.length > 0) {
      let patience = Math.min(Date.now() + SLICE_MS, ...owed.map(([, time]) => time));
      // Looking again after each of thousands of requests would cost the square of their number.
      const waits = (): boolean =>
        owed.filter(([each]) => each.request.done).length < owed.length / 2 && mainFrame.state === state;
      while (waits() && this.left > 0 && Date.now() < patience) {
        // No event tells that a body will stay unread.
        if (owed.some(([each]) => isAnswered(each.request))) patience = Math.min(patience, Date.now() + BODY_MS);
        await this.pause(patience - Date.now());
      }
      return false;
    }
    // A `srcdoc` frame loads with no request.
    const isCaused = (frame: Frame): boolean =>
      isNew(frame) || effects.requests.some(({ request }) => request.frame === frame);
    const framesLoad =
      early && tab.page.frames().some((frame) => frame.parent && frame.state !== "ready" && isCaused(frame));
    const awaitsDownload =
      known.some((calm) => calm.downloading) && !effects.downloadBegan && call.now() - this.start < DOWNLOAD_MS;
    if (!framesLoad && !awaitsDownload && !this.awaitsNewTab()) return true;
    await this.pause(GLANCE_MS);
    return false;
  }

  private awaitsNewTab(): boolean {
    const waited = this.call.now() - this.start;
    if (this.tab.effects.openingTabs > 0 && !this.call.session.signedIn.openedTab && waited < START_MS) return true;
    const isLoading = ({ page: { mainFrame } }: Tab): boolean =>
      mainFrame.state === "navigating" || (mainFrame.url === "about:blank" && waited < START_MS);
    return waited < NEW_TAB_MS && [...this.call.session.tabs.unreported].some(isLoading);
  }
}

/** Waits until the page is at rest. At the deadline, the answer says what is still loading. */
export async function settle(call: Call, tab: Tab, deadline: number = call.now() + SETTLE_LIMIT_MS): Promise<void> {
  const settling = new Settling(call, tab, deadline);
  await settling.run();
  await call.wait(within(Math.max(Math.min(deadline - call.now(), NEW_TAB_MS), 0), call.session.downloads.fresh()));
  call.loading = settling
    .stillLoading()
    .slice(0, MAX_NAMED)
    .map((url) => `still loading ${bare(redactUrl(tab.nameable(url)), 150)}`);
}
