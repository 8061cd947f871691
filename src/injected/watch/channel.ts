/**
 * How the isolated script and the hook in the page's own world talk: by events on `performance`, which both worlds
 * share, and which keeps its listeners through `document.open()`. The event names are random for each browser.
 */

declare const CHANNEL: string;

export const BEGIN = `${CHANNEL}b`;
export const ASK = `${CHANNEL}a`;
export const REPORT = `${CHANNEL}r`;
export const PROGRESS = `${CHANNEL}p`;
/** Sent to a custom element, and answered on `performance` with the ARIA attributes of its `ElementInternals`. */
export const INTERNALS = `${CHANNEL}i`;

/** The page can forge this. It only decides how long to wait, and whether to search again for what the page hides. */
export interface Report {
  /** Timers, animation frames and replies that the action is still owed. */
  pending: number;
  /** How long until the first of those is due, in milliseconds. */
  dueIn: number;
  /** Callbacks and messages that the action has caused so far. */
  steps: number;
  /** The page has observers that run only with a frame. */
  observes: boolean;
  /** A script has attached a closed shadow root. */
  closes: boolean;
  background: string[];
  /** Addresses of the action's responses whose bodies the page has left alone. */
  unread: string[];
  /** Counts the shadow roots that were attached to elements in the document, which is no mutation. */
  shadows: number;
}
