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

/** Undefined where there is no hook, as in stealth. */
export function askHook(): Report | undefined {
  let report: Report | undefined;
  const receive = (event: Event): void => {
    try {
      const given = JSON.parse((event as CustomEvent<string>).detail) as Report;
      const background = given.background.flatMap((address) => URL.parse(address, document.baseURI)?.href ?? []);
      report = {
        pending: +given.pending,
        dueIn: +given.dueIn,
        steps: +given.steps,
        observes: !!given.observes,
        closes: !!given.closes,
        shadows: +given.shadows,
        background,
        unread: given.unread.map(String),
      };
    } catch {
      // The page has broken the built-ins that the hook needs. It is then as if there were none.
    }
  };
  performance.addEventListener(REPORT, receive);
  performance.dispatchEvent(new CustomEvent(ASK));
  performance.removeEventListener(REPORT, receive);
  return report;
}

export const attachesClosedRoots = (): boolean => (askHook() ?? NO_REPORT).closes;
