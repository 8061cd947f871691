/** Asks the hook in the page's own world what it has seen. The page can forge the answer. */
import { ASK, REPORT, type Report } from "./channel.ts";

export const NO_REPORT: Report = {
  pending: 0,
  dueIn: 0,
  steps: 0,
  observes: true,
  closes: true,
  shadows: 0,
  background: [],
  unread: [],
};

/** The hook answers on `performance` while the question is being dispatched. Undefined where there is none. */
export function answerTo<T>(
  question: string,
  asked: EventTarget,
  reply: string,
  read: (given: never) => T,
): T | undefined {
  let answer: T | undefined;
  const receive = (event: Event): void => {
    try {
      answer = read(JSON.parse((event as CustomEvent<string>).detail) as never);
    } catch {
      // The page has broken the built-ins that the hook needs. It is then as if there were none.
    }
  };
  performance.addEventListener(reply, receive);
  asked.dispatchEvent(new CustomEvent(question));
  performance.removeEventListener(reply, receive);
  return answer;
}

/** Undefined where there is no hook, as in stealth. */
export const askHook = (): Report | undefined =>
  answerTo(ASK, performance, REPORT, (given: Report) => ({
    pending: +given.pending,
    dueIn: +given.dueIn,
    steps: +given.steps,
    observes: !!given.observes,
    closes: !!given.closes,
    shadows: +given.shadows,
    background: given.background.flatMap((address) => URL.parse(address, document.baseURI)?.href ?? []),
    unread: given.unread.map(String),
  }));

export const attachesClosedRoots = (): boolean => (askHook() ?? NO_REPORT).closes;
