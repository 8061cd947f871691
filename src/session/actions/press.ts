/** Presses a key, and tells where the focus went if it moved. */
import { renderItem } from "../../snapshot/render.ts";
import type { Call } from "../call.ts";
import type { Tab } from "../tab.ts";
import { act } from "./act.ts";
import { parseKey } from "./keys.ts";

async function focusLine(call: Call, tab: Tab): Promise<{ ref: string; line: string } | undefined> {
  const frames = tab.shownFrames();
  const asked = frames.map((frame) =>
    frame.parent ? tab.askFrame(frame, () => frame.call("focused")) : tab.unlessLeaving(frame.call("focused")),
  );
  const items = await call.step(Promise.all(asked));
  const at = items.findIndex((item) => item && item.role !== "iframe");
  const [item, frame] = [items[at], frames[at]];
  if (!item?.id || !frame) return undefined;
  const ref = call.session.refs.refOf(frame.document, item.id);
  return { ref, line: `focus: ${renderItem({ role: item.role, name: item.name, hint: item.hint }, ref)}` };
}

export function pressKey(call: Call, chord: string): Promise<void> {
  const key = parseKey(chord);
  return act(call, async (tab) => {
    const before = await focusLine(call, tab);
    call.acted = true;
    await call.step(tab.input.press(key));
    // Only the reading shows a new frame or closed root that has taken the focus.
    return async () => async () => {
      const after = await focusLine(call, tab);
      if (!after || after.ref === before?.ref) return;
      call.answer.quote([after.line]);
      call.unchanged = false;
    };
  });
}
