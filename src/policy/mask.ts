/** Replaces known secret values with their placeholders. Pure. */

/** Spellings are looked up by this many first characters, so that the cost does not grow with their number or length. */
const LEAD_LENGTH = 4;
const MIN_LINE_LENGTH = 8;

/** Lower case, with every character in its place: "İ" would become two, and "Σ" goes by what follows it. */
const fold = (text: string): string => text.replaceAll("İ", "i").toLowerCase().replaceAll("ς", "σ");

/** A secret of digits must not spoil a ref, whose number the agent could then work out. A page cannot write one. */
const isInRef = (text: string, start: number, end: number): boolean =>
  /\[e\d*$/.test(text.slice(Math.max(start - 12, 0), start)) && /^\d+\]/.test(text.slice(start, end + 12));

/** What a longer text that holds the secret has of it in base64, for each of the three places in a group where it can begin. */
function withinBase64(value: string): string[] {
  const bytes = Buffer.from(value);
  const groups = [0, 1, 2].map((skip) => bytes.subarray(skip, bytes.length - ((bytes.length - skip) % 3)));
  // A single group would be found in other text too.
  return groups.filter((group) => group.length >= 6).map((group) => group.toString("base64"));
}

/** The secret as typed, and as it is commonly encoded. */
function spellingsOf(value: string): string[] {
  const whole = value.toWellFormed();
  const spellings = [
    value,
    value.replace(/\s+/g, " ").trim(),
    // A page may indent the lines of a key, or give each an element.
    ...value
      .split("\n")
      .map((line) => line.trim())
      .filter((line) => line.length >= MIN_LINE_LENGTH),
    JSON.stringify(value).slice(1, -1),
    encodeURIComponent(whole),
    encodeURI(whole),
    new URLSearchParams({ v: whole }).toString().slice(2),
    Buffer.from(value).toString("base64").replace(/=+$/, ""),
    ...withinBase64(value),
  ];
  return spellings.filter(Boolean);
}

/** Builds a function that finds each secret in any letter case. `rendered` text may hold our refs. */
export function masker(all: readonly { name: string; value: string }[]): (text: string, rendered?: boolean) => string {
  const placeholders = new Map<string, string>();
  for (const { name, value } of all.filter((each) => each.value)) {
    const placeholder = `{{secret:${name}}}`;
    // A placeholder is one more spelling, so that a secret that occurs in its own name does not spoil it.
    for (const spelling of [placeholder, ...spellingsOf(value)].map(fold))
      placeholders.set(spelling, placeholders.get(spelling) ?? placeholder);
  }
  if (placeholders.size === 0) return (text) => text;
  const spellings = [...placeholders.keys()].sort((a, b) => b.length - a.length);
  const leadLength = Math.min(LEAD_LENGTH, spellings.at(-1)?.length ?? 0);
  const byLead = new Map<string, string[]>();
  for (const spelling of spellings) {
    const lead = spelling.slice(0, leadLength);
    byLead.set(lead, [...(byLead.get(lead) ?? []), spelling]);
  }
  const firsts = new Set(spellings.map((spelling) => spelling.charCodeAt(0)));
  return (text, rendered = false) => {
    const folded = fold(text);
    let masked = "";
    let done = 0;
    for (let at = 0; at < folded.length; at++) {
      if (!firsts.has(folded.charCodeAt(at))) continue;
      const found = byLead.get(folded.slice(at, at + leadLength))?.find((each) => folded.startsWith(each, at));
      if (!found || (rendered && /^\d+$/.test(found) && isInRef(text, at, at + found.length))) continue;
      masked += text.slice(done, at) + placeholders.get(found);
      done = at + found.length;
      at = done - 1;
    }
    return masked + text.slice(done);
  };
}
