/** One frame: its navigations, and the calls into its current document. */
import { ignore } from "../../base/errors.ts";
import { API_GLOBAL, type PageApi } from "../../injected/protocol.ts";
import { BaseFrame, evaluator } from "../base-frame.ts";
import { type Discovered, type FileChooser, type Frame, type Request, ScriptFailed } from "../driver.ts";
import { ISOLATED_SOURCE } from "../scripts.ts";
import type { FirefoxPage } from "./page.ts";
import type { PwFrame, PwHandle, PwNavigation, PwWorld } from "./playwright-types.ts";

/** The answer of a document that has no script yet, such as a frame's first, blank one. */
const NO_SCRIPT = 0;

const ERROR_PAGE_MS = 5_000;

class OwnScriptFailed extends Error {}

/** What a script threw. BiDi gives that as an error of its own where the script has no stack. */
const thrownIn = ({ constructor: kind, message }: Error): string | undefined =>
  kind.name.endsWith("JavaScriptErrorInEvaluate")
    ? message
    : /exceptionDetails for exception: (.*)/s.exec(message)?.[1];

function rethrow(error: Error, Failure: new (message: string) => Error): never {
  const thrown = thrownIn(error);
  throw thrown === undefined ? error : new Failure(thrown);
}

export class FirefoxFrame extends BaseFrame implements Frame {
  /** Those of its requests that are under way. */
  readonly requests = new Set<Request>();
  /** Why the last navigation gave no page. */
  failure: string | undefined;
  /** The address that an error page is about to stand in for. */
  private unreachable: string | undefined;
  /** The children whose elements the script has been told of. */
  private introduced = new WeakSet<FirefoxFrame>();

  constructor(
    readonly inner: PwFrame,
    readonly page: FirefoxPage,
    readonly parent: FirefoxFrame | undefined,
  ) {
    super();
    this.url = inner.url() || this.url;
    if (inner.pendingDocument()) this.leaving = "navigating";
    // Playwright has no event for the start of a navigation.
    const setPending = inner._setPendingDocument.bind(inner);
    inner._setPendingDocument = (pending): void => {
      setPending(pending);
      if (pending) this.departs();
    };
    inner.on("internalnavigation", (navigation: PwNavigation) => this.navigated(navigation));
    inner.on("addlifecycle", (name: string) => {
      if (name !== "domcontentloaded" && name !== "load") return;
      this.parsing = false;
      page.emit("change");
    });
  }

  get key(): string {
    return this.inner._id;
  }

  get origin(): string {
    return /^http/.test(this.url) && !this.failed ? new URL(this.url).origin : "";
  }

  departs(): void {
    this.leaving = "navigating";
    this.failure = this.unreachable = undefined;
    this.page.emit("change");
  }

  requestFailed({ url, failure = "", status }: Request): void {
    if (this.inner.pendingDocument() || /ABORT/.test(failure) || (status && !/REDIRECT/.test(failure))) return;
    this.failure = failure;
    if (this.url === url && this.parsing) this.failed = true;
    else {
      this.unreachable = url;
      this.leaving = "navigating";
      // Nothing tells of a failure that Firefox has no page for.
      setTimeout(() => {
        if (this.unreachable !== url) return;
        this.unreachable = undefined;
        this.stopped();
      }, ERROR_PAGE_MS).unref();
    }
  }

  /** The browser has nothing more to load here. */
  stopped(): void {
    if (this.unreachable) return;
    this.inner._setPendingDocument(undefined);
    this.parsing = false;
    if (this.leaving === "navigating") this.leaving = undefined;
    this.page.emit("change");
  }

  detach(): void {
    this.detached = true;
    this.page.endDialogOf(this);
    this.endDocument();
  }

  override async call<K extends keyof PageApi>(
    method: K,
    ...args: Parameters<PageApi[K]>
  ): Promise<Awaited<ReturnType<PageApi[K]>>> {
    const { powers } = this.page.context;
    if (method !== "settle" || !powers.catchUp) return super.call(method, ...args);
    return await this.inDocument(async () => {
      await powers.catchUp?.(this);
      const calm = await super.call(method, ...args);
      await powers.catchUp?.(this);
      return calm;
    });
  }

  discover(everything: boolean): Promise<Discovered> {
    return this.inDocument(async () => {
      await this.valueOfMember(`discover(${everything},${JSON.stringify(this.page.context.powers.favour)})`);
      await this.introduceChildren();
      return {};
    });
  }

  /** Tells the script which element shows which child frame, and gives those frames. */
  async introduceChildren(): Promise<FirefoxFrame[]> {
    const { introduced, page } = this;
    const introduce = async (child: FirefoxFrame): Promise<void> => {
      // The script has to be this document's, and Playwright would wait for a main world that it has missed.
      await Promise.all([this.call("ping"), this.world("main")]);
      const owner = await this.moved(await page.inner.delegate.getFrameElement(child.inner), "utility");
      await this.callOn(owner, `(owner) => ${API_GLOBAL}.adopt([{ frame: ${JSON.stringify(child.key)} }], owner)`);
      introduced.add(child);
    };
    const children = page.frames().filter((each) => each.parent === this);
    await Promise.all(children.map((child) => introduced.has(child) || introduce(child).catch(ignore)));
    return children;
  }

  evaluate(source: string, id: number | undefined): Promise<unknown> {
    return this.inDocument(async () => {
      const element = id === undefined ? undefined : await this.moved(await this.handleOf(`element(${id})`), "main");
      const result = element
        ? this.callOn(element, evaluator(source))
        : (await this.world("main")).rawEvaluateJSON(`(${evaluator(source)})()`);
      return result.catch((error) => rethrow(error, ScriptFailed));
    });
  }

  fileField(id: number): Promise<FileChooser> {
    return this.inDocument(async () => this.chooserOn(await this.handleOf(`field(${id})`)));
  }

  async chooserOn(given: PwHandle): Promise<FileChooser> {
    const field = await this.moved(given, "utility");
    const multiple = await field._context.delegate.evaluateWithArguments("(it) => it.multiple", true, field, [], []);
    return this.page.chooserFor(field, !!multiple);
  }

  insertText(text: string): Promise<boolean> {
    return this.inDocument(async () => !!(await this.valueOfMember(`insertHere(${JSON.stringify(text)})`)));
  }

  async valueOfMember(member: string): Promise<unknown> {
    const world = await this.world("utility");
    const expression = `${API_GLOBAL}.${member}`;
    // An element's id shows as a global of that name.
    const installed = `Object.hasOwn(globalThis, "${API_GLOBAL}") && ${API_GLOBAL}.document === document`;
    try {
      const value = await world.rawEvaluateJSON(`${installed} ? ${expression} : ${NO_SCRIPT}`);
      return value === NO_SCRIPT ? await world.rawEvaluateJSON(`${ISOLATED_SOURCE};${expression}`) : value;
    } catch (error) {
      rethrow(error as Error, OwnScriptFailed);
    }
  }

  protected meansGone(error: unknown): error is Error {
    return !(error instanceof OwnScriptFailed || error instanceof ScriptFailed);
  }

  protected mayBeRead(): boolean {
    return this.page.context.options.mayRead?.(this) ?? true;
  }

  private navigated({ url, newDocument, error }: PwNavigation): void {
    if (error) {
      this.leaving = undefined;
    } else if (newDocument) {
      this.endDocument();
      this.page.endDialogOf(this);
      this.introduced = new WeakSet();
      this.requests.clear();
      const errorPage = /^about:(neterror|certerror|blocked|httpsonlyerror)/.test(url)
        ? new URL(url).searchParams
        : undefined;
      this.url = errorPage?.get("u") ?? url;
      this.failed = !!errorPage || this.unreachable === url;
      this.unreachable = this.leaving = undefined;
      this.parsing = !this.failed;
      if (!this.parent) {
        this.page.input.reset();
        this.page.emit("document");
      }
    } else {
      this.url = url;
      if (!this.inner.pendingDocument()) this.leaving = undefined;
    }
    this.page.emit("change");
  }

  private world(name: "main" | "utility"): Promise<PwWorld> {
    if (!this.inner._contextData.get(name)?.context) this.page.context.powers.findWorlds?.(this).catch(ignore);
    return this.inner.context(name);
  }

  private async handleOf(member: string): Promise<PwHandle> {
    return (await this.world("utility")).rawEvaluateHandle(`${API_GLOBAL}.${member}`);
  }

  /** The same element in another world. */
  private async moved(element: PwHandle, to: "main" | "utility"): Promise<PwHandle> {
    const world: PwWorld = await this.world(to);
    return this.page.inner.delegate.adoptElementHandle(element, world).finally(() => element.dispose());
  }

  /** Not by Playwright's `evaluate`, which would put a script of its own into that world. */
  private callOn(element: PwHandle, source: string): Promise<unknown> {
    return element._context.delegate
      .evaluateWithArguments(source, true, element, [], [])
      .finally(() => element.dispose());
  }
}
