/** Matches what the agent asks for to an option, and chooses in a native select. */
import { squash } from "../dom.ts";
import type { Item, Obstacle } from "../protocol.ts";
import { peek } from "../read/ids.ts";
import { isDisabled, offeredOptions } from "../read/states.ts";
import { announceChange, fieldBehind, usableField } from "./fields.ts";

const MAX_LISTED = 30;

export interface Choice<T> {
  option: T;
  label: string;
  value: string | null;
}

/** An exact label wins over a value, and that over a label in other letter case. */
export function pick<T>(choices: Choice<T>[], wanted: string): T | undefined {
  const label = squash(wanted);
  const found =
    choices.find((choice) => choice.label === label) ??
    choices.find((choice) => choice.value === wanted) ??
    choices.find((choice) => choice.label.toLowerCase() === label.toLowerCase());
  return found?.option;
}

export const noOption = (choices: Choice<unknown>[]): Obstacle => ({
  obstacle: "no-option",
  items: choices.slice(0, MAX_LISTED).map(({ label }): Item => ({ role: "option", name: label })),
});

const choicesOf = (select: HTMLSelectElement): Choice<HTMLOptionElement>[] =>
  offeredOptions(select).map((option) => ({ option, label: squash(option.label), value: option.value }));

export function selectOptions(id: number, values: string[]): Obstacle | null {
  const select = usableField(id);
  if (!(select instanceof HTMLSelectElement))
    return select instanceof Element ? { obstacle: "not-selectable" } : select;
  if (values.length !== 1 && !select.multiple) return { obstacle: "one-option" };
  const choices = choicesOf(select);
  const wanted = values.map((value) => pick(choices, value));
  if (wanted.includes(undefined)) return noOption(choices);
  if (wanted.some((option) => option && isDisabled(option))) return { obstacle: "disabled" };
  select.focus({ preventScroll: true });
  // As with a person's choice, the page hears nothing unless it is a new one.
  if ([...select.options].every((option) => option.selected === wanted.includes(option))) return null;
  for (const option of select.options) option.selected = wanted.includes(option);
  announceChange(select);
  return null;
}

/** False only where the select is still there and shows another choice. */
export function isSelected(id: number, values: string[]): boolean {
  const element = peek(id);
  const select = element && fieldBehind(element);
  return (
    !(select instanceof HTMLSelectElement) ||
    values.every((value) => pick(choicesOf(select), value)?.selected !== false)
  );
}
