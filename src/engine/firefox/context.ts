/** One agent's Firefox: its tabs, and the routing of Playwright's events to them. */
import { EventEmitter } from "node:events";
import { setTimeout as pause } from "node:timers/promises";
import { ignore, PortholeError } from "../../base/errors.ts";
import { within } from "../../base/time.ts";
import { consoleText, levelOf, sourceOf } from "../console-text.ts";
import type { Context, ContextEvents, ContextOptions, Download, Page } from "../driver.ts";
import type { BrowserProcess } from "../process.ts";
import type { FirefoxFrame } from "./frame.ts";
import { watchRequests } from "./network.ts";
import { FirefoxPage } from "./page.ts";
import { keepOutOfPages } from "./playwright.ts";
import type { PwBrowser, PwConsoleMessage, PwContext, PwPage } from "./playwright-types.ts";
import type { Powers, Variant } from "./variant.ts";

const POLL_MS = 5;
const FRAME_LIMIT_MS = 5_000;
const TAB_LIMIT_MS = 10_000;
const MAX_TAB_ATTEMPTS = 3;

export class FirefoxContext extends EventEmitter<ContextEvents> implements Context {
  powers!: Powers;
  /** The tab that the browser shows, which is the one that has the keyboard. */
  inFront: FirefoxPage | undefined;
  readonly inner: PwContext;
  private readonly pages = new WeakMap<PwPage, FirefoxPage>();
  /** The tab that was open at the start, until it is used. It never is if it has to keep the browser from quitting. */
  private first: PwPage | undefined;
  private listening = false;
  private closing = false;

  static async open(
    browser: PwBrowser,
    process: BrowserProcess,
    options: ContextOptions,
    variant: Variant,
  ): Promise<FirefoxContext> {
    const context = new FirefoxContext(browser, process, options);
    context.powers = await variant.equip(browser, context);
    process.askToQuit = context.powers.quit;
    while (context.inner.possiblyUninitializedPages().length === 0 && process.running) await pause(POLL_MS);
    [context.first] = context.inner.possiblyUninitializedPages();
    await keepOutOfPages(context.first);
    context.listen();
    return context;
  }

  private constructor(
    browser: PwBrowser,
    readonly process: BrowserProcess,
    readonly options: ContextOptions,
  ) {
    super();
    this.inner = browser._defaultContext;
    this.once("lost", () => void process.end().catch(ignore));
  }

  get missesRequests(): boolean | undefined {
    return this.powers.missesRequests;
  }

  lose(): void {
    if (this.closing) return;
    this.closing = true;
    this.emit("lost");
  }

  /** A tab is announced when it is first heard of, which may be by its first request. */
  pageOf(inner: PwPage): FirefoxPage | undefined {
    let page = this.pages.get(inner);
    if (page || inner === this.first || !this.listening || inner.isClosed()) return page;
    const opener = inner.delegate._opener?._page;
    page = new FirefoxPage(inner, this, opener && this.pageOf(opener));
    this.pages.set(inner, page);
    this.inFront = undefined;
    this.powers.prepare?.(page);
    this.emit("page", page);
    return page;
  }

  frameOf(id: string | undefined): FirefoxFrame | undefined {
    for (const page of id ? this.inner.possiblyUninitializedPages() : []) {
      const frame = page.frameManager.frame(id as string);
      if (frame) return this.pageOf(page)?.frameOf(frame);
    }
    return undefined;
  }

  /** A frame's first request can come before the news of the frame. */
  async awaitFrame(id: string | undefined): Promise<FirefoxFrame | undefined> {
    const deadline = Date.now() + FRAME_LIMIT_MS;
    while (id && !this.frameOf(id) && Date.now() < deadline) await pause(POLL_MS);
    return this.frameOf(id);
  }

  downloadBegins(download: Download, page: FirefoxPage | undefined): void {
    this.emit("download", download);
    page?.downloadBegins();
  }

  async newPage(): Promise<Page> {
    const spare = this.powers.outlastsTabs ? this.first : undefined;
    if (spare) this.first = undefined;
    const inner = spare ?? (await this.createTab());
    const page = this.pageOf(inner);
    if (!page) throw new Error("The new tab closed at once.");
    await inner.waitForInitializedOrError();
    await page.bringToFront();
    return page;
  }

  holdAllRequests(): Promise<void> {
    return this.powers.holdAll?.() ?? Promise.resolve();
  }

  flushSockets(): Promise<void> {
    return this.powers.flushSockets?.() ?? Promise.resolve();
  }

  close(): Promise<void> {
    this.closing = true;
    return this.process.end();
  }

  /** Just after its processes have died, Firefox sometimes never answers the request for a tab. It answers the next. */
  private async createTab(): Promise<PwPage> {
    for (let attempt = 0; attempt < MAX_TAB_ATTEMPTS; attempt++) {
      const created = this.inner.doCreateNewPage();
      const inner = await within(TAB_LIMIT_MS, created);
      if (inner) return inner;
      created.then((late) => this.pageOf(late)?.close()).catch(ignore);
    }
    this.lose();
    throw new PortholeError("crashed", "The browser would not open a tab, and was ended. Navigate again.");
  }

  private listen(): void {
    const { inner } = this;
    this.listening = true;
    inner.on("page", (page: PwPage) => this.pageOf(page));
    inner.dialogManager.addDialogHandler((dialog) => {
      this.pageOf(dialog.page())?.dialogOpens(dialog);
      return true;
    });
    // Over Juggler.
    inner.on("console", (message: PwConsoleMessage) => {
      const { url, lineNumber } = message.location();
      const text = consoleText(message.args().map((each) => each.preview()));
      for (const each of message.args()) each.dispose();
      if (/^(endGroup|clear)$/.test(message.type())) return;
      this.pageOf(message.page())?.emit("console", {
        level: levelOf(message.type()),
        text,
        source: sourceOf(url, lineNumber),
      });
    });
    inner.on(
      "pageerror",
      ({ error, location }: { error: Error; location?: ReturnType<PwConsoleMessage["location"]> }, page: PwPage) =>
        this.pageOf(page)?.emit("console", {
          level: "error",
          text: `Uncaught ${error}`,
          source: sourceOf(location?.url, location?.lineNumber),
        }),
    );
    watchRequests(inner, (frame) => this.pageOf(frame._page)?.frameOf(frame));
  }
}
