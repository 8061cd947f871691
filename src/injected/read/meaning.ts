/** Decides whether changed words still stand for the same thing. Pure. */

const QUANTITIES = new RegExp(
  [
    // A timer, as opposed to a time of day.
    String.raw`\d+:\d\d:\d\d|(?<!\d)0?[0-4]:\d\d(?!\s?[ap]\.?m\b)`,
    String.raw`[(\[]\s*[\d:]+\s*s?\s*[)\]]`,
    String.raw`\p{Sc}\s?[\d.,]+|[\d.,]+\s?(\p{Sc}|%|秒|分)`,
    String.raw`(?<![#\p{L}\d-])[\d.]+\s?(m?s|secs?|seconds?|m|mins?|minutes?|h|hours?|days?|[kmg]b|x|times?|left|more|new|unread)\b`,
    String.raw`(?<![#\p{L}\d-])\d+ (item|result|like|comment|vote|click|message|file|point)s?\b`,
    String.raw`(?<=\b(in|after|wait|retry|resend|skip|continue|count(er|down)?|clicks?|clicked|likes?|votes?|total|cart|score|qty|quantity|ticks?|time|remaining)\W{1,3})\d[\d:.]*`,
  ].join("|"),
  "giu",
);

/** That pattern takes quadratic time on a run of digits. */
const MAX_SIFTED_LENGTH = 1_000;

/** The text without its counts, times and prices, which change while the thing stays the same. */
const gist = (text: string): string =>
  (text.length > MAX_SIFTED_LENGTH ? text : text.replace(QUANTITIES, " ")).replace(/\s+/g, " ").trim().toLowerCase();

/** Whole gigabytes name a product, where smaller or finer sizes count up. */
const capacityOf = (text: string): string | undefined => /(?<![\d.])\d+\s?[gt]b\b/i.exec(text)?.[0];

/** The numbers that name something, such as the 12 of "order 12". */
const identifiers = (text: string): string => gist(text).match(/\d+/g)?.join() ?? "";

const hasLetters = (text: string): boolean => /\p{L}/u.test(text);

export interface NameChange {
  /** The agent's own action on this element came just before, as when "Play" becomes "Pause". */
  acted: boolean;
  /** A field's label may gain or lose a note. */
  field: boolean;
}

export function sameName(before: string, after: string, { acted, field }: NameChange): boolean {
  const [was, is] = [gist(before), gist(after)];
  if (was === is) return acted || capacityOf(before) === capacityOf(after);
  const [wasId, isId] = [identifiers(before), identifiers(after)];
  // A number that the agent's own action changed is a count, unless it names an object: "Approve order 12".
  if (acted)
    return (
      wasId === isId ||
      !isId ||
      !/#\d|\b(?!me\b|is\b|to\b|of\b|at\b)(?<=\p{L} )\p{L}+[ -]\d|^(delete|remove|approve|cancel) \d/u.test(was)
    );
  const [shorter, longer] = was.length < is.length ? [was, is] : [is, was];
  if (field) return longer.startsWith(`${shorter} `) && (wasId === isId || !identifiers(shorter));
  // A countdown that has run out: "Resend in 1s", then "Resend".
  return was !== before.trim().toLowerCase() && is !== "" && was.startsWith(`${is} `) && wasId === isId;
}

/** The leading texts of a row, up to the first with a word in it. */
export function rowKey(texts: readonly string[]): string[] {
  const end = texts.findIndex((text) => hasLetters(gist(text)));
  return (end < 0 ? texts : texts.slice(0, end + 1)).map(gist).filter(Boolean);
}

/** `keyIsShared` says that neighbouring rows begin with the same words, so that all the rest has to tell them apart. */
export function sameRow(before: readonly string[], after: readonly string[], keyIsShared: boolean): boolean {
  const now = new Set(after.map(gist));
  const telling = keyIsShared
    ? before.map(gist).filter(Boolean)
    : [...rowKey(before), ...before.filter((text) => /#|\p{L}/u.test(text) && identifiers(text)).map(gist)];
  return telling.every((text) => now.has(text));
}
