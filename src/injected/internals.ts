/** The ARIA attributes that a custom element has through `ElementInternals`, which only the page's own world sees. */
import { INTERNALS } from "./watch/channel.ts";

type Stated = ReadonlyMap<string, string>;

let known: Map<Element, Stated | undefined> | undefined;

function askElement(element: Element): Stated | undefined {
  let stated: Stated | undefined;
  const receive = (event: Event): void => {
    const given: [string, unknown][] = Object.entries(JSON.parse((event as CustomEvent<string>).detail));
    stated = new Map(given.filter((entry): entry is [string, string] => typeof entry[1] === "string"));
  };
  performance.addEventListener(INTERNALS, receive);
  element.dispatchEvent(new Event(INTERNALS));
  performance.removeEventListener(INTERNALS, receive);
  return stated;
}

export function internalsOf(element: Element): Stated | undefined {
  if (!known) {
    known = new Map();
    // They change with no mutation, but not while our own code runs.
    void Promise.resolve().then(() => {
      known = undefined;
    });
  }
  if (!known.has(element)) known.set(element, askElement(element));
  return known.get(element);
}
