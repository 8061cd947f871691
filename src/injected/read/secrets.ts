/** Decides which fields hold passwords, card details and one-time codes. Once secret, a field stays secret. */
import { attr, parentOf } from "../dom.ts";

const SECRET_AUTOCOMPLETE = /password|one-time-code|cc-(number|csc|exp)/i;
const SECRET_WORDS = new RegExp(
  "\\b(pass ?(word|code|phrase)|passw(d|ort)|pwd|pin(?! ?code)|t?otp|[2m]fa|cv[vc]2?|csc|cc ?(num(ber)?|no)|" +
    "(credit|debit) ?card|card ?(num(ber)?|no)|mot de passe|contraseña|" +
    "(one time|verification|security|auth(entication|enticator)?|sms|login|recovery|digit) code)\\b|密码|验证码|パスワード",
  "i",
);
const MAX_BOX_PX = 80;
const MIN_CODE_BOXES = 4;
const MIN_RECOGNISED_LENGTH = 4;
const MAX_REMEMBERED_VALUES = 100;

const secretFields = new WeakSet<Element>();
/** A "show password" toggle may put the value into another field, or into text. */
const secretValues = new Set<string>();

export function markSecret(field: Element): void {
  secretFields.add(field);
}

export const isSecretValue = (text: string): boolean => secretValues.size > 0 && secretValues.has(text.trim());

export const CONCEALED = "••••";

/** A code field may draw each of its characters in a box of its own. */
export function concealSpelledOut(parts: unknown[]): void {
  if (parts.length >= MIN_CODE_BOXES && secretValues.size > 0 && isSecretValue(parts.join("")))
    parts.splice(0, parts.length, CONCEALED);
}

function isCardNumber(value: string): boolean {
  if (!/^[2-6](?:[ -]?\d){12,18}$/.test(value)) return false;
  const digits = [...value.replace(/\D/g, "")].reverse().map(Number);
  const luhn = digits.reduce((sum, digit, at) => sum + (at % 2 ? (digit * 2) % 9 || digit : digit), 0);
  return luhn % 10 === 0;
}

const isCodeBox = (field: HTMLInputElement): boolean =>
  field.maxLength === 1 ||
  (attr(field, "autocomplete") === "one-time-code" && field.clientWidth > 0 && field.clientWidth <= MAX_BOX_PX);

/** The boxes of a code that takes one character in each, or none if the field is not such a box. */
export function codeBoxes(field: Element): HTMLInputElement[] {
  if (!(field instanceof HTMLInputElement) || !isCodeBox(field)) return [];
  const isAlike = (each: HTMLInputElement): boolean =>
    each.type === field.type && each.maxLength === field.maxLength && isCodeBox(each);
  let group = parentOf(field);
  let boxes: HTMLInputElement[] = [];
  for (let level = 0; group && level < 3 && boxes.length < MIN_CODE_BOXES; level++, group = parentOf(group)) {
    boxes = [...group.querySelectorAll<HTMLInputElement>('input[maxlength="1"],input[autocomplete]')].filter(isAlike);
  }
  return boxes.length >= (field.maxLength === 1 ? 2 : MIN_CODE_BOXES) ? boxes : [];
}

function looksSecret(field: HTMLInputElement | HTMLTextAreaElement, label: string): boolean {
  // Search boxes claim to be a new password to keep the browser's autofill away.
  const searches = field.type === "search" || attr(field, "role") === "combobox";
  if (field.type === "password" || (!searches && SECRET_AUTOCOMPLETE.test(attr(field, "autocomplete") ?? "")))
    return true;
  if (field.type === "email") return false;
  const clues = `${label} ${field.name} ${field.id} ${field.placeholder}`;
  if (SECRET_WORDS.test(clues.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[-_]/g, " "))) return true;
  const masking = getComputedStyle(field).getPropertyValue("-webkit-text-security");
  return (masking !== "" && masking !== "none") || codeBoxes(field).length >= MIN_CODE_BOXES;
}

export function isSecret(field: Element, label: string): boolean {
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return secretFields.has(field);
  const { value } = field;
  if (!secretFields.has(field) && !looksSecret(field, label)) return isCardNumber(value) || isSecretValue(value);
  secretFields.add(field);
  if (value.length >= MIN_RECOGNISED_LENGTH) secretValues.add(value.trim());
  if (secretValues.size > MAX_REMEMBERED_VALUES) secretValues.delete(secretValues.values().next().value as string);
  return true;
}

/** Catches password fields that are unmasked before they are first read. */
export function watchPasswordToggles(): void {
  new MutationObserver((records) => {
    for (const { target, oldValue } of records) {
      if (oldValue?.toLowerCase() === "password") markSecret(target as Element);
    }
  }).observe(document, { subtree: true, attributeFilter: ["type"], attributeOldValue: true });
}
