/** Tells a field's change of format from a change of meaning. Pure. */

/** What a mask leaves as it is. */
const essence = (text: string): string =>
  text
    .replace(/[^\p{L}\p{N}\n]/gu, "")
    .replace(/\n+/g, "\n")
    .toLowerCase();

const isNegative = (text: string): boolean => /^\p{Sc}?\s?[-−]\s?([A-Z]{0,2}\p{Sc})?\s?\d/u.test(text);

/** The decimals of an amount. Three digits may be thousands, and a mark that repeats is a date's or a code's. */
const decimalsOf = (text: string): string | undefined =>
  /^[^.]*\.(\d\d?)\D*$|^[^,]*,(\d\d?)\D*$|^\D*0[.,](\d+)\D*$/.exec(text)?.slice(1).join("");

const withoutZeroDecimals = (text: string): string =>
  decimalsOf(text) ? text.replace(/[.,]0+(?=\D*$)|(?<=[.,]\d)0(?=\D*$)/, "") : text;

/** Marks only set a number's digits apart. Among letters they are a part of the text, as in "C++". */
function keepsMarks(value: string, wanted: string): boolean {
  const isNumber = /^\P{L}*$|^\d[\d .,/-]{5,}\p{L}$/u.test(wanted); // One may end in a check letter.
  const idle = isNumber ? /[\p{L}\p{N}\p{Sc}\s().,/+:'%-]/gu : /[\p{L}\p{N}\s-]/gu;
  const kept = new Set(value);
  return [...wanted.replace(idle, "")].every((mark) => kept.has(mark));
}

function isSameText(value: string, wanted: string): boolean {
  const sameAmount = isNegative(value) === isNegative(wanted) && decimalsOf(value) === decimalsOf(wanted);
  return essence(wanted) !== "" && essence(value) === essence(wanted) && sameAmount && keepsMarks(value, wanted);
}

export function isReformatted(value: string, wanted: string): boolean {
  const asked = essence(wanted);
  const gainedCountryCode = /^\d{7,}$/.test(asked) && value.startsWith("+") && essence(value).endsWith(asked);
  const padded = /^\d$/.test(wanted) && value === `0${wanted}`;
  return gainedCountryCode || padded || isSameText(withoutZeroDecimals(value), withoutZeroDecimals(wanted));
}
