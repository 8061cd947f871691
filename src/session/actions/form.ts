/** Fills several fields in order, and says how far it got. */
import { PortholeError } from "../../base/errors.ts";
import { type Call, DialogOpened } from "../call.ts";
import type { Check } from "../present.ts";
import type { Target } from "../refs.ts";
import { settle } from "../settle.ts";
import type { Tab } from "../tab.ts";
import { ask, findTarget, isObstacle } from "../targets.ts";
import { leavesPageReadable } from "./act.ts";
import { fill } from "./fields.ts";

/** The field before may have opened a calendar over this one. That closes when the focus moves on, as by Tab. */
async function uncover(call: Call, target: Target): Promise<void> {
  const aim = await ask(call, target, "aim", target.id, { press: false, patient: false });
  if (isObstacle(aim) && aim.obstacle === "covered") await ask(call, target, "focusField", target.id, false);
}

/** Tells of every field that did not hold, and after those of why the filling `stopped`. */
const checkAll =
  (call: Call, checks: readonly Check[], stopped?: PortholeError): Check =>
  async () => {
    const verdicts = await Promise.all(checks.map((check) => check()));
    return async () => {
      const failures: PortholeError[] = [];
      for (const tell of verdicts) {
        try {
          await tell();
        } catch (error) {
          if (!(error instanceof PortholeError)) throw error;
          failures.push(error);
        }
      }
      const [first, ...others] = stopped ? [...failures, stopped] : failures;
      for (const other of others.reverse()) call.answer.fail(other);
      if (first) throw first;
    };
  };

export async function fillForm(
  call: Call,
  tab: Tab,
  fields: readonly { target: string; value: string }[],
): Promise<Check> {
  const checks: Check[] = [];
  for (const [index, { target, value }] of fields.entries()) {
    const fillIt = async (): Promise<Check> => {
      const found = await findTarget(call, tab, target);
      if (index > 0) await uncover(call, found);
      return fill(call, tab, found, value);
    };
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
      if (index > 0 && leavesPageReadable(error)) return checkAll(call, checks, error);
      throw error;
    }
  }
  return checkAll(call, checks);
}
