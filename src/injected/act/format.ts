/** Tells a field's change of format from a change of meaning. Pure. */

/** What a mask leaves as it is. */
const essence = (text: string): string =>
  text
    .replace(/[^\p{L}\p{N}\n]/gu, "")
    .replace(/\n+/g, "\n")
    .toLowerCase();

const isNegative = (text: string): boolean => /^\p{Sc}?\s?[-−]\s?\p{Sc}?\s?\d/u.test(text);

/** The decimals of an amount. Three digits may be thousands, and a mark that repeats is a date's or a code's. */
const decimalsOf = (text: string): string | undefined =>
  /^[^.]*\.(\d\d?)\D*$|^[^,]*,(\d\d?)\D*$|^\D*0[.,](\d+)\D*$/.exec(text)?.slice(1).join("");

export function isReformatted(value: string, wanted: string): boolean {
  const [is, asked] = [essence(value), essence(wanted)];
  const gainedCountryCode = /^\d{7,}$/.test(asked) && value.startsWith("+") && is.endsWith(asked);
  const sameAmount = isNegative(value) === isNegative(wanted) && decimalsOf(value) === decimalsOf(wanted);
  return gainedCountryCode || (asked !== "" && is === asked && sameAmount);
}
