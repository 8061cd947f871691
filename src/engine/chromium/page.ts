/** One tab: wires its targets up, and carries out what is done to the tab as a whole. */
import { EventEmitter } from "node:events";
import { ignore, PortholeError } from "../../base/errors.ts";
import { screenFor } from "../../config/screen.ts";
import type { Size } from "../../config/settings.ts";
import {
  ABORTED,
  type Dialog,
  DOWNLOAD,
  type FileChooser,
  type Frame,
  type Page,
  type PageEvents,
  type PageOptions,
  type Shot,
} from "../driver.ts";
import { HOOK_SOURCE, ISOLATED_SOURCE, WORLD } from "../scripts.ts";
import type { CdpSession } from "./connection.ts";
import { watchConsole } from "./console.ts";
import { ChromiumFrame } from "./frame.ts";
import { FrameTree } from "./frame-tree.ts";
import type { Identity } from "./identity.ts";
import { ChromiumInput } from "./input.ts";
import type { Interception } from "./interception.ts";
import { RequestTracker } from "./network.ts";
import { Screencast } from "./screencast.ts";
import type { Sockets } from "./sockets.ts";
import { TOOLBAR_HEIGHT } from "./switches.ts";

export interface PageHost {
  readonly root: CdpSession;
  readonly options: PageOptions;
  readonly interception: Interception;
  readonly sockets: Sockets;
  readonly identity?: Identity;
  downloadBegins(guid: string, name: string): void;
  stageUploads(paths: string[]): Promise<string[]>;
}

const AUTO_ATTACH = {
  autoAttach: true,
  waitForDebuggerOnStart: true,
  flatten: true,
  filter: [{ type: "iframe" }, { type: "worker" }],
};

export class ChromiumPage extends EventEmitter<PageEvents> implements Page {
  readonly input: ChromiumInput;
  /** Resolves when the tab is set up. */
  readonly ready: Promise<unknown>;
  dialog: Dialog | undefined;
  private screencast: Screencast | undefined;
  private readonly tree: FrameTree;
  private readonly requests: RequestTracker;

  constructor(
    private readonly session: CdpSession,
    private readonly targetId: string,
    private readonly host: PageHost,
    readonly opener: Page | undefined,
    openerFrame: Frame | undefined,
  ) {
    super();
    const changed = (): void => void this.emit("change");
    this.input = new ChromiumInput(session);
    this.tree = new FrameTree(targetId, session, {
      makeFrame: (key, parent, owner) =>
        new ChromiumFrame(key, parent, owner, (...node) => this.chooserFor(...node), host.options),
      changed,
      committed: (frame) => frame.parent ?? this.emit("document"),
    });
    this.tree.main.navigatedBy = openerFrame;
    this.requests = new RequestTracker(this.tree, (request) => this.emit("request", request), changed);
    session.onClose(() => this.emit("close"));
    session.on("Inspector.targetCrashed", () => this.emit("crash"));
    session.on("Page.javascriptDialogOpening", ({ type, message, defaultPrompt = "", frameId }) => {
      this.dialog = { type, message, defaultText: defaultPrompt, frame: this.tree.get(frameId) };
      this.emit("dialog", this.dialog);
    });
    session.on("Page.javascriptDialogClosed", () => {
      this.dialog = undefined;
      changed();
    });
    this.overrideCertificates();
    void this.setViewport(host.options.viewport).catch(ignore);
    session.post("Emulation.setFocusEmulationEnabled", { enabled: true });
    this.ready = this.wire(session);
  }

  get hidesErrors(): boolean {
    return !!this.host.options.stealth;
  }

  get mainFrame(): Frame {
    return this.tree.main;
  }

  frames(): Frame[] {
    return this.tree.all();
  }

  async goto(url: string): Promise<string | undefined> {
    const { main } = this.tree;
    const { document } = main;
    main.leaving = "navigating";
    const { errorText, loaderId, isDownload } = await this.session.send("Page.navigate", { url });
    // The commit's own event can come a moment later.
    if (main.document === document && (!loaderId || errorText === "net::ERR_ABORTED")) main.leaving = undefined;
    return isDownload ? DOWNLOAD : errorText === "net::ERR_ABORTED" ? ABORTED : errorText || undefined;
  }

  async goBack(): Promise<boolean> {
    const { currentIndex, entries } = await this.session.send("Page.getNavigationHistory");
    const entry = entries[currentIndex - 1];
    if (!entry || entry.url === "about:blank") return false;
    this.tree.main.leaving = "requested";
    await this.session.send("Page.navigateToHistoryEntry", { entryId: entry.id });
    return true;
  }

  async stopLoading(): Promise<void> {
    await this.session.send("Page.stopLoading");
    this.tree.main.leaving = undefined;
  }

  async probe(): Promise<void> {
    await this.session.send("Performance.getMetrics"); // One of the few commands that interrupt a script.
  }

  async interrupt(): Promise<void> {
    const sessions = new Set(this.tree.all().map((frame) => frame.session));
    await Promise.all([...sessions].map((session) => session.send("Runtime.terminateExecution").catch(ignore)));
  }

  async answerDialog(accept: boolean, promptText: string | undefined): Promise<void> {
    const { dialog } = this;
    await this.session.send("Page.handleJavaScriptDialog", { accept, promptText: promptText ?? dialog?.defaultText });
    if (this.dialog === dialog) this.dialog = undefined;
    if (dialog?.type === "beforeunload")
      this.tree.main.leaving = accept ? (this.tree.main.leaving ?? "requested") : undefined;
  }

  async screenshot({ clip, format }: Shot): Promise<string> {
    const { data } = await this.session.send("Page.captureScreenshot", {
      format,
      quality: format === "jpeg" ? 80 : undefined,
      clip: clip && { x: clip.x, y: clip.y, width: clip.width, height: clip.height, scale: clip.scale },
      captureBeyondViewport: clip?.beyondViewport,
      optimizeForSpeed: true,
    });
    return data;
  }

  film(show: (jpeg: string) => void): () => void {
    this.screencast ??= new Screencast(this.session);
    return this.screencast.add(show);
  }

  async pdf(): Promise<Buffer> {
    return Buffer.from((await this.session.send("Page.printToPDF", { printBackground: true })).data, "base64");
  }

  async resize(size: Size): Promise<void> {
    const { root, options } = this.host;
    // The window follows, so that it is never smaller than its page. One in the user's own Chrome is left alone.
    if (options.proxy) {
      const { windowId } = await root.send("Browser.getWindowForTarget", { targetId: this.targetId });
      const bounds = { width: size.width, height: size.height + TOOLBAR_HEIGHT };
      await root.send("Browser.setWindowBounds", { windowId, bounds }).catch(ignore);
    }
    await this.setViewport(size);
  }

  private async setViewport({ width, height }: Size): Promise<void> {
    const screen = screenFor({ width, height });
    await this.session.send("Emulation.setDeviceMetricsOverride", {
      width,
      height,
      screenWidth: screen.width,
      screenHeight: screen.height,
      deviceScaleFactor: 1,
      mobile: false,
    });
  }

  async bringToFront(): Promise<void> {
    await this.session.send("Page.bringToFront");
  }

  async close(): Promise<void> {
    await this.host.root.send("Target.closeTarget", { targetId: this.targetId }).catch(ignore);
    this.session.close();
  }

  /** Sets up a target that holds frames of this tab. It stays paused until all of it is in place. */
  private wire(session: CdpSession): Promise<unknown> {
    this.tree.watch(session);
    this.requests.watch(session);
    this.host.interception.watch(session, (frameId) => ({
      page: this,
      frame: this.tree.get(frameId),
      worker: undefined,
    }));
    // The browser does not say which of a process's frames has opened a socket.
    this.host.sockets.watch(session, () =>
      this.tree.all().flatMap((frame) => (frame.session === session ? [{ page: this, frame, worker: undefined }] : [])),
    );
    const frameOf = (world: number | undefined): Frame | undefined =>
      this.tree.all().find((frame) => frame.session === session && frame.hasWorld(world));
    watchConsole(session, !!this.host.options.stealth, (message, world) =>
      this.emit("console", { ...message, frame: world ? frameOf(world) : undefined }),
    );
    session.on("Page.windowOpen", () => this.emit("opening"));
    session.on("Page.frameRequestedNavigation", ({ disposition }) => /^new/.test(disposition) && this.emit("opening"));
    session.on("Page.downloadWillBegin", ({ guid, suggestedFilename, frameId }) => {
      const frame = this.tree.get(frameId);
      if (frame) frame.leaving = undefined;
      this.host.downloadBegins(guid, suggestedFilename);
      this.emit("download");
      this.emit("change");
    });
    session.on("Page.fileChooserOpened", ({ backendNodeId = 0, mode, frameId }) =>
      this.emit("fileChooser", {
        ...this.chooserFor(session, backendNodeId, mode === "selectMultiple"),
        frame: this.tree.get(frameId),
      }),
    );
    session.post("Page.enable");
    session.post("Page.setLifecycleEventsEnabled", { enabled: true });
    session.post("Page.setInterceptFileChooserDialog", { enabled: true });
    if (!this.host.options.stealth) session.post("Page.addScriptToEvaluateOnNewDocument", { source: HOOK_SOURCE });
    session.post("Page.addScriptToEvaluateOnNewDocument", {
      source: ISOLATED_SOURCE,
      worldName: WORLD,
      runImmediately: true,
    });
    return this.adoptChildren(session);
  }

  private adoptChildren(session: CdpSession): Promise<unknown> {
    session.on("Target.attachedToTarget", ({ sessionId, targetInfo: { type, targetId, parentFrameId, url } }) => {
      const child = session.child(sessionId);
      if (type === "iframe") {
        this.tree.move(targetId, parentFrameId, child);
        void this.wire(child);
        child.send("Page.getFrameTree").then(({ frameTree }) => this.tree.catchUp(child, frameTree), ignore);
      } else {
        this.requests.watch(child);
        this.host.interception.watchSenders(child);
        this.host.sockets.watch(child, () => [{ page: this, frame: undefined, worker: url }]);
        watchConsole(child, !!this.host.options.stealth, (message) => this.emit("console", message));
        void this.adoptChildren(child);
      }
    });
    const { identity, options } = this.host;
    if (identity) session.post("Network.setUserAgentOverride", identity);
    // A page can tell that this domain is on, because the browser then inspects what it logs.
    if (!options.stealth) session.post("Runtime.enable");
    session.post("Target.setAutoAttach", AUTO_ATTACH);
    return session.send("Runtime.runIfWaitingForDebugger").catch(ignore);
  }

  private overrideCertificates(): void {
    const { trustsCertificate } = this.host.options;
    if (!trustsCertificate) return;
    // Deprecated, but its successor can only ignore the errors of every origin at once.
    this.session.on("Security.certificateError", ({ eventId, requestURL }) =>
      this.session.post("Security.handleCertificateError", {
        eventId,
        action: trustsCertificate(requestURL) ? "continue" : "cancel",
      }),
    );
    this.session.post("Security.enable");
    this.session.post("Security.setOverrideCertificateErrors", { override: true });
  }

  private chooserFor(session: CdpSession, backendNodeId: number, multiple: boolean): FileChooser {
    const choose = async (paths: string[]): Promise<void> => {
      // Such a field would drop the files without a word.
      if ((await session.send("DOM.describeNode", { backendNodeId })).node.attributes?.includes("webkitdirectory"))
        throw new PortholeError("target", "This field takes a folder, and only files can be uploaded.");
      await session.send("DOM.setFileInputFiles", { backendNodeId, files: await this.host.stageUploads(paths) });
    };
    return { multiple, choose };
  }
}
