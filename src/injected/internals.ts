/** The ARIA attributes that a custom element has through `ElementInternals`, which only the page's own world sees. */
import { INTERNALS } from "./watch/channel.ts";
import { answerTo } from "./watch/report.ts";

type Stated = ReadonlyMap<string, string>;

let known: Map<Element, Stated | undefined> | undefined;

const stringsOf = (given: object): Stated =>
  new Map(Object.entries(given).filter((entry): entry is [string, string] => typeof entry[1] === "string"));

export function internalsOf(element: Element): Stated | undefined {
  if (!known) {
    known = new Map();
    // They change with no mutation, but not while our own code runs.
    void Promise.resolve().then(() => {
      known = undefined;
    });
  }
  if (!known.has(element)) known.set(element, answerTo(INTERNALS, element, INTERNALS, stringsOf));
  return known.get(element);
}
