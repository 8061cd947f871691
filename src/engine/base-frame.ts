/** What a frame is in every engine: a series of documents, and calls that end with theirs. */
import { type Deferred, deferred } from "../base/time.ts";
import type { PageApi } from "../injected/protocol.ts";
import { DocumentGone, type Frame, type LoadState } from "./driver.ts";

type Leaving = "requested" | "navigating";

/** No event says that a navigation was called off before it started. One that starts does so within this time. */
const START_MS = 400;

/** Calls that tell nothing of a page. */
const BLIND_CALLS: ReadonlySet<keyof PageApi> = new Set(["ping", "nextFrame", "shield"] as const);

let documents = 0;

/** JSON would make `{}` of each of these. */
const READABLY =
  "(_, value) => value instanceof Set || value instanceof Map ? [...value] : value instanceof Error ? { name: value.name, message: value.message, ...value } : value";

/** A function of an element that runs what the agent gave, and returns its result as JSON. */
export const evaluator = (source: string): string =>
  `async (element) => { const given = (${source.trim().replace(/;$/, "")}\n); return JSON.stringify(await (typeof given === "function" ? given(element) : given), ${READABLY}); }`;

export const isEvaluator = (code: string): boolean => /^\(?async \(element\) => \{ const given/.test(code);

export abstract class BaseFrame {
  url = "about:blank";
  document: number = ++documents;
  failed = false;
  detached = false;
  navigatedBy: Frame | undefined;
  parsing = false;
  private departure: { stage: Leaving; at: number } | undefined;
  /** A call to a document that goes may never be answered. */
  private readonly calls = new Set<Deferred<never>>();

  /** The state of a navigation that has not committed, if there is one. */
  get leaving(): Leaving | undefined {
    const { departure } = this;
    return departure?.stage === "requested" && Date.now() - departure.at > START_MS ? undefined : departure?.stage;
  }

  set leaving(stage: Leaving | undefined) {
    this.departure = stage && { stage, at: Date.now() };
    if (!stage) this.navigatedBy = undefined;
  }

  get state(): LoadState {
    return this.leaving ?? (this.parsing ? "parsing" : "ready");
  }

  async call<K extends keyof PageApi>(
    method: K,
    ...args: Parameters<PageApi[K]>
  ): Promise<Awaited<ReturnType<PageApi[K]>>> {
    const member = `call(${JSON.stringify(method)},${JSON.stringify(args)})`;
    const value = await this.inDocument(() => this.valueOfMember(member), BLIND_CALLS.has(method));
    return value === undefined ? (value as never) : JSON.parse(value as string);
  }

  /** Evaluates a member of the in-page script's global. */
  protected abstract valueOfMember(member: string): Promise<unknown>;

  /** Whether an error says that the browser no longer has the document. */
  protected abstract meansGone(error: unknown): error is Error;

  protected abstract mayBeRead(): boolean;

  protected endDocument(): void {
    this.document = ++documents;
    for (const call of this.calls) call.reject(new DocumentGone());
  }

  protected async inDocument<T>(work: () => Promise<T>, blind = false): Promise<T> {
    const check = (): void => {
      if (this.detached || !(blind || this.mayBeRead())) throw new DocumentGone();
    };
    check();
    const gone = deferred<never>();
    this.calls.add(gone);
    try {
      const result = await Promise.race([work(), gone.promise]);
      check();
      return result;
    } catch (error) {
      throw this.meansGone(error) ? new DocumentGone(error.message, { cause: error }) : error;
    } finally {
      this.calls.delete(gone);
    }
  }
}
