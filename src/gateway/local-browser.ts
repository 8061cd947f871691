/** This machine's browser: found or fetched, started when first needed, and again after it has gone. */
import { ignore, PortholeError } from "../base/errors.ts";
import { within } from "../base/time.ts";
import type { Engine, Settings } from "../config/settings.ts";
import { ChromiumProcess, SandboxUnavailable } from "../engine/chromium/process.ts";
import type { Browser, Context, ContextOptions } from "../engine/driver.ts";
import { workingBubblewrap } from "../install/box.ts";
import { engineOf } from "../install/camoufox.ts";
import { inContainer, noSandboxError } from "../install/no-sandbox.ts";
import { obtainBrowser } from "../install/obtain.ts";

const HEALTH_LIMIT_MS = 3_000;

export class LocalBrowser {
  readonly engine: Engine;
  /** A window, or a profile's lock, should not appear before the agent asks for a page. */
  readonly warmsUp: boolean;
  /** It runs inside bubblewrap: because the user said so, or because its sandbox would not start outside. */
  boxed: boolean;
  private browser: Promise<Browser> | undefined;
  private readonly closing = new AbortController();

  /** Starts the browser ahead of need. A failure is reported by the first call, which tries again. */
  constructor(readonly settings: Settings) {
    this.engine = engineOf(settings);
    this.warmsUp = settings.headless && !settings.profile;
    this.boxed = settings.bubblewrap;
    if (this.warmsUp) this.browser = this.launch();
  }

  readonly openContext = async (options: ContextOptions): Promise<Context> => {
    const { boxed } = this;
    try {
      return await (await this.running(options.proxy.port)).newContext(options);
    } catch (error) {
      if (!(error instanceof SandboxUnavailable)) throw error;
      if (boxed) throw await this.noSandbox();
      this.boxed = true;
      return this.openContext(options);
    }
  };

  /** False if the browser has not started. A start that failed is tried again, for the next time of asking. */
  async works(): Promise<boolean> {
    if (!this.warmsUp) return true;
    const started = this.running().then((browser) => browser.started);
    started.catch((error) => {
      this.boxed ||= error instanceof SandboxUnavailable;
    });
    return !!(await within(
      HEALTH_LIMIT_MS,
      started.then(() => true, ignore),
    ));
  }

  async close(): Promise<void> {
    this.closing.abort();
    await (await this.browser?.catch(ignore))?.close();
  }

  private async running(proxyPort?: number): Promise<Browser> {
    const { profile } = this.settings;
    const known = this.browser;
    const browser = await known?.catch(ignore);
    if (browser?.alive && profile && this.engine === "chromium") {
      throw new PortholeError(
        "launch",
        `The profile "${profile}" is in use by another agent. Try again when it has closed the browser.`,
      );
    }
    if (browser?.alive) return browser;
    await browser?.close().catch(ignore);
    // Of the sessions that find the browser gone, only the first starts another.
    if (this.browser !== known) return this.running(proxyPort);
    if (this.closing.signal.aborted) throw new PortholeError("cancelled", "Porthole is shutting down.");
    // A named profile is the browser's own, so the whole process starts behind the session's proxy.
    this.browser = this.launch(profile ? proxyPort : undefined);
    return this.browser;
  }

  private launch(proxyPort?: number): Promise<Browser> {
    const { engine } = this;
    const launched = engine === "chromium" ? this.launchChromium(proxyPort) : this.launchFirefox(engine);
    launched.catch(ignore);
    return launched;
  }

  private async launchChromium(proxyPort: number | undefined): Promise<Browser> {
    const { settings } = this;
    const program = await obtainBrowser(settings, this.closing.signal);
    const process = await ChromiumProcess.start(settings, program, { proxyPort, bubblewrap: await this.box() });
    // Only now, so that the browser starts while the driver loads.
    const { ChromiumBrowser } = await import("../engine/chromium/browser.ts").catch(async (error) => {
      await process.end();
      throw error;
    });
    return new ChromiumBrowser(process, proxyPort !== undefined);
  }

  private async launchFirefox(engine: "firefox" | "camoufox"): Promise<Browser> {
    const { FirefoxBrowser } = await import("../engine/firefox/browser.ts");
    return new FirefoxBrowser(engine, this.settings, await this.box());
  }

  /** bubblewrap's path, if the browser is to run inside it. */
  private async box(): Promise<string | undefined> {
    const bubblewrap = this.boxed ? workingBubblewrap() : undefined;
    if (!this.boxed || bubblewrap) return bubblewrap;
    if (!this.settings.bubblewrap) throw await this.noSandbox();
    throw new PortholeError(
      "launch",
      "browser.bubblewrap is on, but bubblewrap is not installed, or may not make namespaces here. Install it, or turn the setting off.",
    );
  }

  /** The next call tries the plain start again, since the user may have mended it by then. */
  private noSandbox(): Promise<PortholeError> {
    const { home, source, bubblewrap } = this.settings;
    this.boxed = bubblewrap;
    const fetchPackage = async (): Promise<string> =>
      (await import("../install/fetch/fetch.ts")).fetchChromePackage(home, this.closing.signal);
    return noSandboxError({ inContainer: inContainer(), fetchPackage: source === "distro" ? undefined : fetchPackage });
  }
}
