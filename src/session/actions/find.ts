/** Searches a page, and shows each match with what it takes to understand and use it. */
import { plural } from "../../base/plural.ts";
import { contextOf, hasRef, type Line, leadOf, parentsOf, roleOf } from "../../snapshot/line.ts";
import { renderSelection } from "../../snapshot/render.ts";
import { beginningOf, splitLine } from "../../snapshot/split.ts";
import { costOf } from "../../snapshot/tokens.ts";
import type { Call } from "../call.ts";
import { readTab, type Snapshot } from "../reader.ts";
import { currentTab } from "../targets.ts";
import { readNow } from "./reading.ts";

const BUDGET = 2_500;
const MATCH_TOKENS = 120;
const CONTEXT_TOKENS = 50;
const FEW_MATCHES = 10;

export type Search = (lines: readonly Line[]) => number[];

/** Gives refs to matching lines that have none, so that plain text can be scrolled to, hovered over or dropped on. */
async function pinned(call: Call, { documents }: Snapshot, lines: Line[]): Promise<Map<Line, Line>> {
  const pins = new Map<Line, Line>();
  for (const { frame, lines: own } of documents) {
    const plain = lines.filter(
      (line) =>
        line.document === frame.document && roleOf(line) === "text" && !hasRef(line) && costOf(line) <= MATCH_TOKENS,
    );
    const ids =
      plain.length > 0
        ? await call.step(
            frame.call(
              "pin",
              plain.map((line) => own.indexOf(line)),
            ),
          )
        : [];
    plain.forEach((line, at) => {
      const id = ids[at];
      if (id) pins.set(line, { ...line, parts: [{ role: "text", name: line.parts.join(" "), id }] });
    });
  }
  return pins;
}

/** A long line cut down to where it matches. */
function excerpt(line: Line, search: Search): Line {
  const pieces = splitLine(line, MATCH_TOKENS);
  if (pieces.length === 1) return line;
  const hits = search(pieces).slice(0, 3);
  return { ...line, parts: [...(hits.length > 0 ? hits : [0]).flatMap((at) => (pieces[at] as Line).parts), "…"] };
}

async function show(call: Call, read: Snapshot, search: Search, limit: number): Promise<void> {
  const { answer, session } = call;
  const matches = search(read.lines);
  answer.notes.push(matches.length === 0 ? "No match on this page." : `${plural(matches.length, "matching line")}.`);
  const first = matches.slice(0, limit);
  const lines = [...read.lines];
  const parents = parentsOf(lines);
  const pins = await pinned(
    call,
    read,
    first.map((index) => lines[index] as Line),
  );
  const chosen = new Set<number>();
  let left = BUDGET;
  let shown = 0;
  for (const index of first) {
    if (left <= 0) break;
    shown++;
    const match = read.lines[index] as Line;
    // What follows a name in its card or list entry is often the control for it.
    const leads = matches.length <= FEW_MATCHES && /^(text|heading|link|img)$/.test(roleOf(match));
    const following = leads
      ? [1, 2, 3].map((step) => index + step).filter((each) => parents[each] === parents[index])
      : [];
    for (const each of [
      ...contextOf(index, read.lines, parents).slice(-3),
      ...(matches.length > 1 ? leadOf(index, read.lines, parents) : []),
      ...following,
    ]
      .filter((each) => !chosen.has(each))
      .concat(index)) {
      lines[each] =
        each === index
          ? (pins.get(match) ?? excerpt(match, search))
          : beginningOf(read.lines[each] as Line, CONTEXT_TOKENS);
      left -= costOf(lines[each]);
      chosen.add(each);
    }
  }
  answer.quote(
    renderSelection(
      lines,
      [...chosen].sort((a, b) => a - b),
      session.refs.refOf,
    ),
  );
  if (shown < matches.length)
    answer.advice.push(`The first ${shown} are shown. Search for longer text to narrow it down.`);
}

export function find(call: Call, search: Search, limit: number): Promise<void> {
  const tab = currentTab(call);
  return readNow(call, tab, async () => {
    tab.glimpse = await readTab(call, tab, { thorough: true });
    await show(call, tab.glimpse, search, limit);
  });
}
