/** Finds over the protocol what an isolated world cannot see, and hands it to the in-page script. */
import type { Protocol } from "devtools-protocol";
import { ignore } from "../../base/errors.ts";
import { API_GLOBAL, type Finding, listenerKinds } from "../../injected/protocol.ts";
import type { Discovered } from "../driver.ts";
import type { ChromiumFrame } from "./frame.ts";

const MAX_FINDINGS = 10_000;
const MAX_REMEMBERED = 50_000;
/** The protocol cannot encode a deeper tree in one answer. */
const LEVELS_AT_ONCE = 50;

type Found = [backendNodeId: number, finding: Finding];

let groups = 0;

/** The findings of one document. */
export class Discovery {
  private readonly handed = new Set<string>();
  private searched = false;

  constructor(private readonly frame: ChromiumFrame) {}

  async run(everything: boolean): Promise<Required<Discovered>> {
    const { frame } = this;
    const objectGroup = `discovery${++groups}`;
    const whole = everything || !this.searched;
    this.searched = true;
    const asked = whole ? frame.ownDocument() : undefined;
    const growth = frame.inScript(`${asked ? "takeHosts" : "takeGrowth"}(${everything})`, objectGroup);
    const [document, { objectId }] = await Promise.all([asked, growth]);
    const release = (): void => {
      if (document || objectId || frame.children.size > 0)
        frame.session.post("Runtime.releaseObjectGroup", { objectGroup });
    };
    const root = document ?? (objectId && this.inOwnWorld(objectId));
    const searches = [
      root ? this.listeners(root) : [],
      objectId && !whole ? this.closedRoots(objectId) : [],
      this.frameOwners(),
    ];
    const handed = Promise.all(searches).then((found) => this.hand(found.flat(), objectGroup));
    // A whole page's markup takes long to arrive, and seldom holds a closed root. The page can be read meanwhile.
    const more = handed
      .then(async () => !!objectId && whole && this.hand(await this.closedRoots(objectId), objectGroup))
      .finally(release);
    more.catch(ignore);
    await handed;
    return { more };
  }

  /** Says whether any of the findings was new. */
  private async hand(all: Found[], objectGroup: string): Promise<boolean> {
    const { session } = this.frame;
    const found = all.filter((each) => !this.handed.has(JSON.stringify(each))).slice(0, MAX_FINDINGS);
    if (found.length === 0) return false;
    const world = await this.frame.isolatedWorld();
    const nodes = await Promise.all(
      found.map(([backendNodeId]) =>
        session.send("DOM.resolveNode", { backendNodeId, executionContextId: world.id, objectGroup }).catch(ignore),
      ),
    );
    // The page takes messages in order, so the reading that follows need not wait for this.
    session.post("Runtime.callFunctionOn", {
      functionDeclaration: `(...given) => ${API_GLOBAL}.adopt(...given)`,
      ...world.address,
      arguments: [
        { value: found.map(([, finding]) => finding) },
        ...nodes.map((node) => ({ objectId: node?.object.objectId })),
      ],
    });
    if (this.handed.size > MAX_REMEMBERED) this.handed.clear();
    for (const each of found) {
      this.handed.add(JSON.stringify(each));
      if ("frame" in each[1]) this.handed.add(each[1].frame);
    }
    return true;
  }

  /** Asked for listeners from an isolated world, Chromium mixes up the worlds' wrappers, and the renderer soon crashes. */
  private async inOwnWorld(isolatedObjectId: string): Promise<string> {
    const { session } = this.frame;
    const { backendNodeId } = (await session.send("DOM.describeNode", { objectId: isolatedObjectId, depth: 0 })).node;
    return (await session.send("DOM.resolveNode", { backendNodeId })).object.objectId ?? "";
  }

  /** The root's handle is in no group, or the answer would hold the source of every listener. */
  private async listeners(root: string | Promise<string>): Promise<Found[]> {
    const { session } = this.frame;
    const objectId = await root;
    const asked = session.send("DOMDebugger.getEventListeners", { objectId, depth: -1, pierce: true });
    session.post("Runtime.releaseObject", { objectId });
    const { listeners } = await asked;
    const types = new Map<number, Set<string>>();
    for (const { backendNodeId, type } of listeners) {
      if (backendNodeId) types.set(backendNodeId, (types.get(backendNodeId) ?? new Set<string>()).add(type));
    }
    return [...types].flatMap(([node, heard]): Found[] => {
      const kinds = listenerKinds(heard);
      return kinds.length > 0 ? [[node, { listeners: kinds }]] : [];
    });
  }

  /** The markup shows cheaply whether there is any closed root. Only then is the tree fetched. */
  private async closedRoots(objectId: string): Promise<Found[]> {
    const { session } = this.frame;
    const { outerHTML } = await session.send("DOM.getOuterHTML", { objectId, includeShadowDOM: true });
    if (!outerHTML.includes('shadowrootmode="closed"')) return [];
    const found: Found[] = [];
    const search = async (start: Protocol.DOM.DescribeNodeRequest): Promise<void> => {
      const { node: top } = await session.send("DOM.describeNode", { ...start, depth: LEVELS_AT_ONCE, pierce: true });
      const deeper: Promise<void>[] = [];
      const nodes = [top];
      for (const node of nodes) {
        const { backendNodeId, shadowRootType, children, childNodeCount, shadowRoots = [] } = node;
        if (shadowRootType === "user-agent") continue;
        if (shadowRootType === "closed") found.push([backendNodeId, { closedRoot: true }]);
        if (childNodeCount && !children && node !== top) deeper.push(search({ backendNodeId }));
        else for (const child of [...shadowRoots, ...(children ?? [])]) nodes.push(child);
      }
      await Promise.all(deeper);
    };
    await search({ objectId });
    return found;
  }

  private async frameOwners(): Promise<Found[]> {
    const unknown = [...this.frame.children].filter(({ key }) => !this.handed.has(key));
    const owners = await Promise.all(
      unknown.map(({ key }) => this.frame.session.send("DOM.getFrameOwner", { frameId: key }).catch(ignore)),
    );
    return unknown.flatMap(({ key }, at): Found[] => (owners[at] ? [[owners[at].backendNodeId, { frame: key }]] : []));
  }
}
