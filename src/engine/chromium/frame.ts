/** One frame, and the calls into its current document. */
import type { Protocol } from "devtools-protocol";
import { ignore } from "../../base/errors.ts";
import { API_GLOBAL } from "../../injected/protocol.ts";
import { BaseFrame, evaluator } from "../base-frame.ts";
import {
  type Discovered,
  DocumentGone,
  type FileChooser,
  type Frame,
  type PageOptions,
  ScriptFailed,
} from "../driver.ts";
import { ISOLATED_SOURCE, WORLD } from "../scripts.ts";
import { type CdpSession, ProtocolError } from "./connection.ts";
import { Discovery } from "./discovery.ts";

/** Another process can use the same `id`, so calls go by `address`, which names this world alone. */
interface World {
  id: number;
  origin?: string;
  /** We have run the script in it ourselves. */
  entered?: boolean;
  address: { uniqueContextId?: string; objectId?: string };
}
type Evaluated = Pick<Protocol.Runtime.EvaluateResponse, "result" | "exceptionDetails">;

export const describeException = ({ exception, text }: Protocol.Runtime.ExceptionDetails): string =>
  exception?.description ?? (exception?.value === undefined ? text : String(exception.value));

function resultOf(
  { result, exceptionDetails }: Evaluated,
  Failure: new (message: string) => Error,
): Protocol.Runtime.RemoteObject {
  if (exceptionDetails) throw new Failure(describeException(exceptionDetails));
  return result;
}

export class ChromiumFrame extends BaseFrame implements Frame {
  readonly children = new Set<ChromiumFrame>();
  private worlds: { isolated?: World; main?: World } = {};
  private entering: Promise<World> | undefined;
  private discovery = new Discovery(this);

  constructor(
    readonly key: string,
    readonly parent: ChromiumFrame | undefined,
    public session: CdpSession,
    private readonly chooserFor: (session: CdpSession, backendNodeId: number, multiple: boolean) => FileChooser,
    private readonly options: Pick<PageOptions, "mayRead" | "stealth">,
  ) {
    super();
    parent?.children.add(this);
  }

  get origin(): string {
    const origin = this.worlds.main?.origin ?? "";
    return origin.startsWith("http") ? origin : "";
  }

  hasWorld(id: number | undefined): boolean {
    return this.worlds.main?.id === id;
  }

  addWorld({ id, origin, uniqueId, name, auxData }: Protocol.Runtime.ExecutionContextDescription): void {
    const world = { id, origin, address: { uniqueContextId: uniqueId } };
    if (name === WORLD) this.worlds.isolated = world;
    else if (auxData?.isDefault) this.worlds.main = world;
  }

  /** Forgets a world that has gone, or with no id all of them. */
  dropWorld(uniqueId?: string): void {
    const { isolated, main } = this.worlds;
    if (uniqueId && ![isolated, main].some((world) => world?.address.uniqueContextId === uniqueId)) return;
    this.worlds = {};
    this.endDocument();
  }

  /** The first real document of a popup or frame can inherit the worlds of the blank one, and gets no script then. */
  beginDocument(): void {
    const { isolated } = this.worlds;
    // In stealth, no event tells of the end of a world.
    if (this.options.stealth) this.dropWorld();
    if (!isolated || this.options.stealth) return;
    this.endDocument();
    this.session.post("Runtime.evaluate", { expression: ISOLATED_SOURCE, ...isolated.address });
  }

  discover(everything: boolean): Promise<Discovered> {
    const { discovery } = this;
    return this.inDocument(async () => {
      const found = await discovery.run(everything);
      const more = this.inDocument(() => found.more);
      more.catch(ignore);
      return { more };
    });
  }

  evaluate(source: string, id: number | undefined): Promise<unknown> {
    return this.inDocument(async () => {
      const { session } = this;
      const { backendNodeId } = await this.nodeOf(id === undefined ? "document" : `element(${id})`);
      const objectGroup = "evaluate";
      try {
        // With no world named, the node is resolved in the page's own.
        const { objectId } = (await session.send("DOM.resolveNode", { backendNodeId, objectGroup })).object;
        const evaluated = await session.send("Runtime.callFunctionOn", {
          functionDeclaration: evaluator(source),
          objectId,
          arguments: id === undefined ? [] : [{ objectId }],
          awaitPromise: true,
          userGesture: true,
          objectGroup,
        });
        return resultOf(evaluated, ScriptFailed).value;
      } finally {
        session.post("Runtime.releaseObjectGroup", { objectGroup });
      }
    });
  }

  fileField(id: number): Promise<FileChooser> {
    return this.inDocument(async () => {
      const { backendNodeId, attributes = [] } = await this.nodeOf(`field(${id})`);
      return this.chooserFor(
        this.session,
        backendNodeId,
        attributes.some((name, at) => at % 2 === 0 && name === "multiple"),
      );
    });
  }

  /** Evaluates a member of the in-page script's global. */
  inScript(member: string, objectGroup?: string): Promise<Protocol.Runtime.RemoteObject> {
    return this.inDocument(() => this.member(member, objectGroup));
  }

  /** A handle on `document` in the page's own world, if that world is known. No script can replace that global. */
  ownDocument(): Promise<string> | undefined {
    const { main } = this.worlds;
    const evaluated = main && this.session.send("Runtime.evaluate", { expression: "document", ...main.address });
    return evaluated?.then((each) => resultOf(each, DocumentGone).objectId ?? "");
  }

  async isolatedWorld(): Promise<World> {
    if (this.readyWorld) return this.readyWorld;
    // Calls that wait together for the world still reach it in their order.
    this.entering ??= this.enterWorld().finally(() => {
      this.entering = undefined;
    });
    return this.entering;
  }

  /** The browser runs our scripts when it makes the page's own world, which a page with no script may not have yet. */
  private get readyWorld(): World | undefined {
    const { isolated, main } = this.worlds;
    return !this.entering && (main || isolated?.entered) ? isolated : undefined;
  }

  /** A frame that has not navigated yet got no script either, and in stealth no event announces a world. */
  private async enterWorld(): Promise<World> {
    const { document, session } = this;
    if (!this.options.stealth) session.post("Runtime.evaluate", { expression: "0" });
    const made = await session.send("Page.createIsolatedWorld", { frameId: this.key, worldName: WORLD });
    const id = made.executionContextId;
    const announced = this.worlds.isolated;
    if (!announced && this.document !== document) throw new DocumentGone();
    const expression = `${ISOLATED_SOURCE}; ${API_GLOBAL}`;
    const { objectId } = resultOf(
      await session.send("Runtime.evaluate", { expression, ...(announced?.address ?? { contextId: id }) }),
      DocumentGone,
    );
    if (this.document !== document) throw new DocumentGone();
    this.worlds.isolated ??= { id, address: { objectId } };
    this.worlds.isolated.entered = true;
    return this.worlds.isolated;
  }

  private async member(member: string, objectGroup?: string): Promise<Protocol.Runtime.RemoteObject> {
    const { address } = this.readyWorld ?? (await this.isolatedWorld());
    const call = { functionDeclaration: `() => ${API_GLOBAL}.${member}`, ...address, awaitPromise: true, objectGroup };
    return resultOf(await this.session.send("Runtime.callFunctionOn", call), Error);
  }

  private async nodeOf(member: string): Promise<Protocol.DOM.Node> {
    const { objectId } = await this.inScript(member);
    if (!objectId) throw new DocumentGone();
    const described = this.session.send("DOM.describeNode", { objectId });
    this.session.post("Runtime.releaseObject", { objectId });
    return (await described).node;
  }

  protected async valueOfMember(member: string): Promise<unknown> {
    return (await this.member(member)).value;
  }

  protected meansGone(error: unknown): error is Error {
    return error instanceof ProtocolError;
  }

  protected mayBeRead(): boolean {
    return this.options.mayRead?.(this) ?? true;
  }

  protected override endDocument(): void {
    super.endDocument();
    this.discovery = new Discovery(this);
  }
}
