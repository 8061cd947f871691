/** Fills several fields in order, and says how far it got. */
import { PortholeError } from "../../base/errors.ts";
import { type Call, DialogOpened } from "../call.ts";
import type { Check } from "../present.ts";
import { settle } from "../settle.ts";
import type { Tab } from "../tab.ts";
import { findTarget } from "../targets.ts";
import { fill } from "./fields.ts";

export async function fillForm(
  call: Call,
  tab: Tab,
  fields: readonly { target: string; value: string }[],
): Promise<Check> {
  const checks: Check[] = [];
  for (const [index, { target, value }] of fields.entries()) {
    const fillIt = async (): Promise<Check> => fill(call, tab, await findTarget(call, tab, target), value);
    try {
      checks.push(
        await fillIt().catch(async (error) => {
          // The options of one list often load from the choice in another.
          if (index === 0 || !(error instanceof PortholeError) || error.code !== "target") throw error;
          await settle(call, tab);
          return fillIt();
        }),
      );
    } catch (error) {
      const before = index > 0 ? "Those before it were filled, and those" : "Those";
      if (fields.length > 1 && (error instanceof PortholeError || error instanceof DialogOpened)) {
        call.answer.notes.push(
          `Stopped at field ${index + 1} of ${fields.length}. ${before} after it were not touched.`,
        );
      }
      throw error;
    }
  }
  return async () => {
    const verdicts = await Promise.all(checks.map((check) => check()));
    return async () => {
      for (const tell of verdicts) await tell();
    };
  };
}
