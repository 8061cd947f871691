/** Key names and characters, as a US keyboard produces them. Pure. */
import { PortholeError } from "../../base/errors.ts";
import type { Key, Modifier } from "../../engine/driver.ts";

type Layout = Omit<Key, "modifiers"> & { shifted?: boolean };

const NAMED = new Map<string, Layout>();
const CHARACTERS = new Map<string, Layout>();

function name(key: string, keyCode: number, ...aliases: string[]): void {
  const code = /^(Shift|Control|Alt|Meta)$/.test(key) ? `${key}Left` : key;
  for (const each of [key, ...aliases])
    NAMED.set(each.toLowerCase(), { key, code, keyCode, text: key === "Enter" ? "\r" : "" });
}

function character(code: string, keyCode: number, plain: string, shifted: string): void {
  CHARACTERS.set(shifted, { key: shifted, code, keyCode, text: shifted, shifted: true });
  CHARACTERS.set(plain, { key: plain, code, keyCode, text: plain });
  NAMED.set(code.toLowerCase(), CHARACTERS.get(plain) as Layout);
}

name("Backspace", 8);
name("Tab", 9);
name("Enter", 13, "Return");
name("Shift", 16);
name("Control", 17, "Ctrl");
name("Alt", 18, "Option");
name("Escape", 27, "Esc");
name("PageUp", 33);
name("PageDown", 34);
name("End", 35);
name("Home", 36);
for (const [at, way] of ["Left", "Up", "Right", "Down"].entries()) name(`Arrow${way}`, 37 + at, way);
name("Insert", 45);
name("Delete", 46, "Del");
name("Meta", 91, "Cmd", "Command");
name("ContextMenu", 93);
for (let number = 1; number <= 12; number++) name(`F${number}`, 111 + number);
for (const letter of "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
  character(`Key${letter}`, letter.charCodeAt(0), letter.toLowerCase(), letter);
for (const [digit, shifted] of [...")!@#$%^&*("].entries())
  character(`Digit${digit}`, 48 + digit, String(digit), shifted);
character("Space", 32, " ", " ");
character("Semicolon", 186, ";", ":");
character("Equal", 187, "=", "+");
character("Comma", 188, ",", "<");
character("Minus", 189, "-", "_");
character("Period", 190, ".", ">");
character("Slash", 191, "/", "?");
character("Backquote", 192, "`", "~");
character("BracketLeft", 219, "[", "{");
character("Backslash", 220, "\\", "|");
character("BracketRight", 221, "]", "}");
character("Quote", 222, "'", '"');

/** The key that types a character. Emoji and control characters have none. */
export function keyFor(text: string): Key | undefined {
  const known = CHARACTERS.get(text);
  if (known) return { key: known.key, code: known.code, keyCode: known.keyCode, text, modifiers: [] };
  return /^[^\p{C}\p{Z}]$/u.test(text) && text.length === 1
    ? { key: text, code: "", keyCode: 0, text, modifiers: [] }
    : undefined;
}

export function parseModifier(given: string): Modifier | undefined {
  if (/^(ControlOrMeta|Mod)$/i.test(given)) return process.platform === "darwin" ? "Meta" : "Control";
  const key = NAMED.get(given.toLowerCase())?.key;
  return key === "Shift" || key === "Control" || key === "Alt" || key === "Meta" ? key : undefined;
}

/** Parses `Enter`, `a` or `Control+Shift+z`. */
export function parseKey(chord: string): Key {
  const names = chord.split(/\+(?!$)/);
  const last = names.pop() ?? "";
  const modifiers = names.map((each) => parseModifier(each.trim()));
  const layout = keyFor(last) ?? NAMED.get(last.trim().toLowerCase());
  if (!layout || modifiers.includes(undefined)) {
    throw new PortholeError(
      "argument",
      "Unknown key. Give one key, such as Enter, Tab, ArrowDown, a or Control+a. For text, use browser_type.",
    );
  }
  const shifted = modifiers.length === 0 && CHARACTERS.get(last)?.shifted;
  const held = [...new Set(shifted ? ["Shift" as const] : (modifiers as Modifier[]))];
  const shortcut = held.some((each) => each !== "Shift");
  const twin = [...CHARACTERS.values()].find(
    (each) => each.code === layout.code && !!each.shifted === held.includes("Shift"),
  );
  // Shift picks the upper character of a key, and "Control+A" is written for the plain letter.
  const { key, text } = twin && (held.includes("Shift") || (shortcut && layout.code.startsWith("Key"))) ? twin : layout;
  return { key, code: layout.code, keyCode: layout.keyCode, text: shortcut ? "" : text, modifiers: held };
}
