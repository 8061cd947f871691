/** Reads a tab's documents, and splices its frames into one list of lines. */
import { DocumentGone, type Frame } from "../engine/driver.ts";
import type { Item, Part, Reading, ReadOptions } from "../injected/protocol.ts";
import type { Focus } from "../snapshot/budget.ts";
import { isItem, type Line } from "../snapshot/line.ts";
import type { Call } from "./call.ts";
import type { Target } from "./refs.ts";
import type { Tab } from "./tab.ts";

/** One document's own lines, in the order of its reading, as they stand in the snapshot. */
export interface DocumentLines {
  frame: Frame;
  lines: Line[];
  /** The line of the frame's element in the document around it. */
  owner: Line | undefined;
}

export interface Snapshot {
  url: string;
  title: string;
  document: number;
  lines: Line[];
  documents: DocumentLines[];
  cut: boolean;
  fleeting: string[];
}

export interface ReadRequest extends Pick<ReadOptions, "urls" | "flatRows"> {
  scope?: Target;
  /** Read and search all of the page, not only what changed. */
  thorough?: boolean;
}

interface Held extends Omit<Reading, "lines"> {
  document: number;
  lines: Line[];
}

const LARGE_LINE_COUNT = 5_000;

/** The last reading of each frame, which the next may refer to. */
const held = new WeakMap<Frame, Held>();

function masked(part: Part, mask: (text: string) => string): Part {
  if (!isItem(part)) return part && mask(part);
  const item = { ...part };
  for (const field of ["name", "value", "text", "hint", "url"] as const) item[field] &&= mask(item[field]);
  return item;
}

/** `wait` guards each exchange with the page; the reading of a large one is `heavy`. */
async function readDocument(
  call: Call,
  frame: Frame,
  { scope, urls, flatRows, thorough }: ReadRequest,
  wait: <T>(work: Promise<T>, heavy: boolean) => Promise<T>,
): Promise<Held> {
  const { document } = frame;
  const last = held.get(frame);
  const previous = last?.document === document ? last : undefined;
  const options = { scope: scope?.id, urls, flatRows, thorough, since: previous?.serial };
  const large = (previous?.lines.length ?? 0) > LARGE_LINE_COUNT;
  // Most actions add nothing to search, and finding that out need not be an exchange of its own.
  const hopeful = previous && !thorough && !large;
  let reading = hopeful ? await wait(frame.call("readIfSearched", options), false) : null;
  if (!reading) {
    const { more } = await wait(frame.discover(!!thorough), false);
    reading = await wait(frame.call("read", options), true);
    if (more && (await wait(more, true)))
      reading = { ...(await wait(frame.call("read", options), true)), fleeting: reading.fleeting };
  }
  if (frame.document !== document) throw new DocumentGone();
  const { mask, masks } = call.session;
  const lines: Line[] = [];
  for (const wire of reading.lines) {
    if (Array.isArray(wire)) {
      const [depth, ...parts] = wire;
      // Masked before anything is cut or searched, so that no piece of a secret shows.
      lines.push({
        depth,
        document,
        parts: masks.any ? parts.map((part) => masked(part, mask)) : parts,
      });
    } else {
      for (let at = 0; at < wire.count; at++) lines.push(previous?.lines[wire.from + at] as Line);
    }
  }
  const read = { ...reading, title: mask(reading.title), document, lines };
  held.set(frame, read);
  return read;
}

type Branch = Pick<Snapshot, "lines" | "documents" | "cut" | "fleeting">;

async function withFrames(
  call: Call,
  tab: Tab,
  frame: Frame,
  read: Held,
  owner: Line | undefined,
  request: ReadRequest,
): Promise<Branch> {
  const own = owner ? read.lines.map((line) => ({ ...line, depth: line.depth + owner.depth + 1 })) : read.lines;
  const branch: Branch = {
    lines: own,
    documents: [{ frame, lines: own, owner }],
    cut: read.cut,
    fleeting: read.fleeting,
  };
  const children = new Map(tab.page.frames().flatMap((each) => (each.parent === frame ? [[each.key, each]] : [])));
  const owners = own.filter(({ parts: [first] }) => isItem(first) && first.frame !== undefined);
  if (owners.length === 0) return branch;

  const inner = { ...request, scope: undefined };
  const shown = await Promise.all(
    owners.map(async (line): Promise<[Line, Branch | string]> => {
      const child = children.get((line.parts[0] as Item).frame ?? "");
      if (child && tab.confinement?.consent.mayRead(child) === false) return [line, "withheld"];
      if (child?.failed) return [line, "failed"];
      const childRead = child && (await tab.askFrame(child, () => readDocument(call, child, inner, (work) => work)));
      if (!child || !childRead) return [line, "loading"];
      if (childRead.lines.length === 0) return [line, child.state === "ready" ? "empty" : "loading"];
      return [line, await withFrames(call, tab, child, childRead, line, inner)];
    }),
  );
  const contents = new Map(shown);
  branch.lines = own.flatMap((line) => {
    const content = contents.get(line);
    if (content === undefined) return line;
    if (typeof content === "string") {
      const item = line.parts[0] as Item;
      return { ...line, parts: [{ ...item, id: content === "withheld" ? undefined : item.id, states: content }] };
    }
    branch.documents.push(...content.documents);
    branch.cut ||= content.cut;
    branch.fleeting = [...branch.fleeting, ...content.fleeting];
    return [line, ...content.lines];
  });
  return branch;
}

/** Rejects with `DocumentGone` if the page navigates meanwhile. */
export async function readTab(call: Call, tab: Tab, request: ReadRequest = {}): Promise<Snapshot> {
  const frame = request.scope?.frame ?? tab.page.mainFrame;
  const stay = async <T>(work: Promise<T>, heavy: boolean): Promise<T> => {
    const done = await call.step(tab.unlessLeaving(work.then((value) => ({ value }))), heavy);
    if (!done) throw new DocumentGone();
    return done.value;
  };
  const read = await readDocument(call, frame, request, stay);
  const branch = await call.wait(withFrames(call, tab, frame, read, undefined, request));
  call.session.checkShown(tab);
  if (frame.document !== read.document) throw new DocumentGone();
  return { ...branch, url: tab.url, title: read.title, document: read.document };
}

/** Which lines of a snapshot that was just read are in view. */
export async function focusOf(call: Call, tab: Tab, { documents }: Snapshot): Promise<Focus> {
  const inView = new Set<Line>();
  const modal = new Set<Line>();
  for (const { frame, lines, owner } of documents) {
    if (owner && modal.has(owner)) for (const line of lines) modal.add(line);
    if (owner && !inView.has(owner)) continue;
    const view = await (owner
      ? call.wait(tab.askFrame(frame, () => frame.call("view")))
      : call.step(frame.call("view"), true));
    for (const index of view?.inView ?? []) inView.add(lines[index] as Line);
    for (const index of view?.modal ?? []) modal.add(lines[index] as Line);
  }
  return { inView, modal };
}
