/** What a browser engine has to provide. Policy, refs, settling and wording all live above this. */
import type { EventEmitter } from "node:events";
import type { Size } from "../config/settings.ts";
import type { ProxyAccess } from "../egress/proxy.ts";
import type { Box, PageApi, Point } from "../injected/protocol.ts";

export interface Browser {
  /** Rejects if the browser fails to start. */
  readonly started: Promise<void>;
  readonly alive: boolean;
  newContext(options: ContextOptions): Promise<Context>;
  close(): Promise<void>;
}

/** A request that waits for a verdict before it leaves the browser. */
export interface HeldRequest {
  url: string;
  /** It loads a document into `frame`. */
  navigation: boolean;
  page: Page | undefined;
  frame: Frame | undefined;
  /** The URL of the service or shared worker that sent it. */
  worker: string | undefined;
  redirectedFrom: string | undefined;
  /** Its `Origin` or `Referer`, which a page can withhold but not forge. */
  sender?: string;
  /** The URL of the document that sent it. `frame` may have moved on, or may not show that document yet. */
  documentUrl?(): Promise<string | undefined>;
}

export interface ContextOptions extends PageOptions {
  proxy: ProxyAccess;
}

export interface PageOptions {
  /** Unset in the user's own Chrome. */
  proxy?: ProxyAccess;
  /** Judges a frame before and after each call into it. One that it refuses counts as gone. */
  mayRead?(frame: Frame): boolean;
  viewport: Size;
  /** Nothing runs in a page's own world, and nothing is switched on that a page could notice. */
  stealth?: boolean;
  /** Asked about every navigation, and after `holdAllRequests` about every request. */
  permits(request: HeldRequest): Promise<boolean>;
  /** Told of each WebSocket, which cannot be held, once for every frame that may have opened it. */
  socketOpens(request: HeldRequest, handshakeEnded: Promise<void>): void;
  /** Given only if some certificate errors are to be overridden. `ahead`: no error is known yet, so none is reported. */
  trustsCertificate: ((url: string, ahead?: boolean) => boolean) | undefined;
}

export interface Download {
  /** The name that the site suggests. Not safe to use as it is. */
  name: string;
  /** Resolves with a temporary file, or with none if the browser keeps it. Rejects if the download fails. */
  file: Promise<string | undefined>;
}

export interface ContextEvents {
  page: [page: Page];
  /** A page has opened a tab that we cannot drive. */
  unattachedPage: [];
  download: [download: Download];
  /** The browser has gone. */
  lost: [];
}

export interface Context extends EventEmitter<ContextEvents> {
  /** Some requests cannot be held, so a public page could use a tunnel that a private one has asked for. */
  readonly missesRequests?: boolean;
  newPage(): Promise<Page>;
  holdAllRequests(): Promise<void>;
  /** Resolves when `socketOpens` has been told of every socket that was opened so far. */
  flushSockets(): Promise<void>;
  close(): Promise<void>;
}

export interface Dialog {
  type: "alert" | "confirm" | "prompt" | "beforeunload";
  message: string;
  defaultText: string;
  frame: Frame | undefined;
}

export interface FileChooser {
  multiple: boolean;
  /** Given where the page opened the chooser. */
  frame?: Frame;
  choose(paths: string[]): Promise<void>;
}

export interface ConsoleMessage {
  level: "error" | "warning" | "info" | "debug";
  text: string;
  source: string | undefined;
  /** Unknown for the browser's own messages, and for workers. */
  frame?: Frame;
}

export type RequestKind = "document" | "script" | "stylesheet" | "fetch" | "stream" | "image" | "font" | "other";

/** One request; a redirect ends it and starts another. The driver fills it in as the answer arrives. */
export interface Request {
  readonly url: string;
  readonly method: string;
  readonly frame: Frame | undefined;
  readonly headers: Record<string, string>;
  readonly body: string | undefined;
  /** It continues a request that was redirected. */
  readonly redirected: boolean;
  kind: RequestKind;
  status?: number;
  responseHeaders?: Record<string, string>;
  failure?: string;
  done: boolean;
  responseBody(): Promise<string | undefined>;
}

export interface PageEvents {
  /** The state of a frame, a request or a dialog changed. */
  change: [];
  /** The main frame has a new document. */
  document: [];
  request: [request: Request];
  console: [message: ConsoleMessage];
  dialog: [dialog: Dialog];
  fileChooser: [chooser: FileChooser];
  /** The page is about to open another tab. */
  opening: [];
  /** A download has begun, which the context reports. */
  download: [];
  crash: [];
  close: [];
}

export type Button = "left" | "right" | "middle";
export type Modifier = "Alt" | "Control" | "Meta" | "Shift";

export interface Press {
  button: Button;
  count: number;
  modifiers: Modifier[];
}

export interface Key {
  /** As `KeyboardEvent.key` and `.code` have them. */
  key: string;
  code: string;
  keyCode: number;
  /** What it types. */
  text: string;
  modifiers: Modifier[];
}

/** Trusted input. Each call resolves when the page has handled it. */
export interface Input {
  /** The browser itself moves the pointer as a person would. */
  readonly curvesPaths?: boolean;
  move(point: Point): Promise<void>;
  click(point: Point, press: Press): Promise<void>;
  /** Presses at a point, to begin a drag with the pointer or with HTML5. */
  grab(point: Point): Promise<void>;
  dragTo(point: Point): Promise<void>;
  release(point: Point): Promise<void>;
  wheel?(point: Point, dx: number, dy: number): Promise<void>;
  press(key: Key): Promise<void>;
  insertText(text: string): Promise<void>;
}

export interface Shot {
  /** In page coordinates. Unset: the viewport. */
  clip: (Box & { scale: number; beyondViewport: boolean }) | undefined;
  format: "png" | "jpeg";
}

export interface Page extends EventEmitter<PageEvents> {
  readonly mainFrame: Frame;
  readonly opener: Page | undefined;
  readonly input: Input;
  readonly dialog: Dialog | undefined;
  /** Its `console` events leave out uncaught errors. */
  readonly hidesErrors?: boolean;
  /** `Frame.evaluate` sees the DOM, but not the variables of the page. */
  readonly evaluatesApart?: boolean;
  frames(): Frame[];
  /** Resolves when the navigation commits, or else with `ABORTED`, `DOWNLOAD` or why an error page shows. */
  goto(url: string): Promise<string | undefined>;
  /** Says whether there was a page to go back to. */
  goBack(): Promise<boolean>;
  stopLoading(): Promise<void>;
  /** Answers at once while a script runs or the page is idle, but not during layout. */
  probe(): Promise<void>;
  /** Ends the script that is running. */
  interrupt(): Promise<void>;
  answerDialog(accept: boolean, text: string | undefined): Promise<void>;
  /** The image, in base64. */
  screenshot(shot: Shot): Promise<string>;
  /** Shows each frame that the tab draws, as a JPEG in base64, until the function that it returns is called. */
  film?(show: (jpeg: string) => void): () => void;
  pdf(): Promise<Buffer>;
  resize(size: Size): Promise<void>;
  bringToFront(): Promise<void>;
  close(): Promise<void>;
}

/** `requested`: a navigation was asked for, and may yet be called off. `navigating`: it awaits its response. */
export type LoadState = "requested" | "navigating" | "parsing" | "ready";

export interface Discovered {
  /** The rest of a search that goes on while the page is read. True if it found something that the reading lacks. */
  more?: Promise<boolean>;
}

export interface Frame {
  readonly key: string;
  readonly parent: Frame | undefined;
  readonly url: string;
  /** The origin of its document, or "" if that is opaque or not known yet. */
  readonly origin: string;
  /** Differs for each document that any frame has held. */
  readonly document: number;
  readonly state: LoadState;
  /** The frame shows the browser's error page in place of `url`. */
  readonly failed: boolean;
  readonly detached: boolean;
  /** The frame whose script or link began the navigation under way, if the page began it. */
  readonly navigatedBy: Frame | undefined;
  /** Calls the in-page script. Rejects with `DocumentGone` if the document goes first. */
  call<K extends keyof PageApi>(method: K, ...args: Parameters<PageApi[K]>): Promise<Awaited<ReturnType<PageApi[K]>>>;
  /** Hands the script what it cannot see: listeners, closed shadow roots and child frames. */
  discover(everything: boolean): Promise<Discovered>;
  /** Runs a function in the page's own world, on an element if one is given. Rejects with `ScriptFailed`. */
  evaluate(source: string, id: number | undefined): Promise<unknown>;
  fileField(id: number): Promise<FileChooser>;
  /**
   * Inserts text where no other document can get it, and says whether this one had the focus. Given where a frame's
   * shield cannot cancel `Input.insertText`.
   */
  insertText?(text: string): Promise<boolean>;
}

export class DocumentGone extends Error {}
export class ScriptFailed extends Error {}

/** Outcomes of a navigation that leave the tab where it was. */
export const ABORTED = "aborted";
export const DOWNLOAD = "download";
