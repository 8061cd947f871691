/** One tab of a session: its page, what the agent last saw of it, and what its last action set going. */
import { pushBounded } from "../base/bounded.ts";
import { ignore } from "../base/errors.ts";
import { deferred, within } from "../base/time.ts";
import type { Settings } from "../config/settings.ts";
import {
  type Dialog,
  DocumentGone,
  type FileChooser,
  type Frame,
  type Input,
  type Page,
  type Request,
  type Shot,
} from "../engine/driver.ts";
import { originOf, placeOf } from "../policy/place.ts";
import type { Started } from "./activity.ts";
import type { Refusal } from "./guard/refusals.ts";
import { HumanInput } from "./human/input.ts";
import { Logs } from "./logs.ts";
import type { Snapshot } from "./reader.ts";
import type { Consent } from "./signed-in/consent.ts";

const MAX_TRACKED_REQUESTS = 5_000;
const FRAME_LIMIT_MS = 2_000;

/** What one action has caused. It outlasts its call, so that a dialog's answer or a wait can take it up again. */
export class Effects {
  readonly requests: (Started & { request: Request })[] = [];
  /** Tabs that the page has announced, and that have not arrived yet. */
  openingTabs = 0;
  downloadBegan = false;
  /** Addresses that code from before the action has requested since. */
  background: string[] = [];
  refusal: Refusal | undefined;
  /** The documents that were there when the agent acted. */
  readonly documents: ReadonlySet<number>;

  constructor(frames: readonly Frame[]) {
    this.documents = new Set(frames.map((frame) => frame.document));
  }
}

/** What keeps a tab in the user's own Chrome to the sites that they allowed. */
export interface Confinement {
  consent: Consent;
  input: Input;
  screenshot(shot: Shot): Promise<string>;
  /** Whether a dialog is dismissed at once, and not put to the agent. */
  dismisses(dialog: Dialog): boolean;
}

export interface TabHost {
  mask(text: string): string;
  settings: Settings;
}

export class Tab {
  readonly logs: Logs;
  readonly input: Input;
  readonly mask: (text: string) => string;
  effects: Effects = new Effects([]);
  /** The whole page as of the last answer, which the next is compared with. */
  baseline: Snapshot | undefined;
  /** A later reading, of which the agent saw only a part. */
  glimpse: Snapshot | undefined;
  chooser: FileChooser | undefined;
  chooserReported = false;
  /** The last request for the main frame's document. */
  documentRequest: Request | undefined;
  /** The challenge that an answer last told of, with its document. */
  challenge = "";
  crashed = false;
  closed = false;
  private dismissed: Dialog | undefined;
  private changed = deferred();
  /** Frames that have not answered an earlier call yet. */
  private readonly unresponsive = new WeakSet<Frame>();

  constructor(
    readonly page: Page,
    { mask, settings }: TabHost,
    readonly confinement?: Confinement,
  ) {
    this.mask = mask;
    const { input } = confinement ?? page;
    this.input = settings.humanize ? new HumanInput(input, settings.viewport) : input;
    this.logs = new Logs(page, mask, confinement?.consent);
    page.on("change", () => this.wake());
    page.on("dialog", (dialog) => {
      if (!confinement?.dismisses(dialog)) return;
      this.dismissed = dialog;
      // To dismiss the question whether to leave would trap the tab.
      page.answerDialog(dialog.type === "beforeunload", undefined).catch(ignore);
    });
    page.on("download", () => {
      this.effects.downloadBegan = true;
    });
    page.on("opening", () => this.effects.openingTabs++);
    page.on("fileChooser", (chooser) => {
      if (confinement && !(chooser.frame && confinement.consent.mayRead(chooser.frame))) return;
      this.chooser = chooser;
      this.chooserReported = false;
    });
    page.on("document", () => {
      this.chooser = undefined;
      // The browser does not report the end of what the last document was loading.
      this.effects.requests.length = 0;
    });
    page.on("request", (request) => {
      const frame = request.frame ?? page.mainFrame;
      const inFrame = frame !== page.mainFrame;
      if (request.kind === "document" && !inFrame) this.documentRequest = request;
      const asker = request.kind === "document" ? (frame.parent ?? frame) : frame;
      const started = { request, at: Date.now(), inFrame, onLoad: !this.effects.documents.has(asker.document) };
      pushBounded(this.effects.requests, started, MAX_TRACKED_REQUESTS);
    });
  }

  get url(): string {
    return this.page.mainFrame.url;
  }

  /** The dialog that waits for the agent. */
  get dialog(): Dialog | undefined {
    return this.page.dialog === this.dismissed ? undefined : this.page.dialog;
  }

  /** An address that an answer may name. In the user's Chrome, any other site's is cut to its origin. */
  nameable(url: string): string {
    const place = placeOf(url);
    if (!this.confinement || this.confinement.consent.allows(place)) return this.mask(url);
    return place ? originOf(place) : "about:blank";
  }

  /** Resolves when anything about the page's frames or requests changes, or at the limit. */
  async nextChange(limitMs: number): Promise<void> {
    await within(limitMs, this.changed.promise);
  }

  wake(): void {
    this.changed.resolve();
    this.changed = deferred();
  }

  /** The frames that the last reading showed, and that can answer now. */
  shownFrames(): Frame[] {
    const frames = this.baseline?.documents.map(({ frame }) => frame) ?? [];
    return [this.page.mainFrame, ...frames.filter((frame) => frame.parent && !frame.detached)];
  }

  /** Asks an inner frame, which may be stuck or leaving. Neither may hold up the page around it. */
  async askFrame<T>(frame: Frame, ask: () => Promise<T>, limitMs = FRAME_LIMIT_MS): Promise<T | undefined> {
    if (this.unresponsive.has(frame) || frame.state === "navigating") return undefined;
    const asked = ask().then(
      (value) => ({ value }),
      (error) => (error instanceof DocumentGone ? { value: undefined } : Promise.reject(error)),
    );
    const answer = await within(limitMs, asked);
    if (answer) return answer.value;
    this.unresponsive.add(frame);
    void asked.catch(ignore).then(() => this.unresponsive.delete(frame));
    return undefined;
  }

  /** The browser holds calls to a page while it navigates. This gives up on them instead. */
  async unlessLeaving<T>(asked: Promise<T>, frame: Frame = this.page.mainFrame): Promise<T | undefined> {
    const leaving = deferred<undefined>();
    const check = (): void => {
      if (frame.state === "navigating" || this.page.mainFrame.state === "navigating") leaving.resolve(undefined);
    };
    this.page.on("change", check);
    check();
    try {
      return await Promise.race([asked, leaving.promise]);
    } catch (error) {
      if (error instanceof DocumentGone) return undefined;
      throw error;
    } finally {
      this.page.off("change", check);
    }
  }
}
