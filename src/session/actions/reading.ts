/** Reading a page on request: its snapshot, in the answer or in a file. */
import { PortholeError } from "../../base/errors.ts";
import { DocumentGone } from "../../engine/driver.ts";
import { tableRows, toCsv } from "../../snapshot/csv.ts";
import { itemsOf, type Line, roleOf } from "../../snapshot/line.ts";
import { labelled } from "../../snapshot/quote.ts";
import { renderLine } from "../../snapshot/render.ts";
import { controlsOnly } from "../../snapshot/search.ts";
import { type Call, stillLoading } from "../call.ts";
import { headerOf, presentSnapshot, whenSettled } from "../present.ts";
import { readTab, type Snapshot } from "../reader.ts";
import type { Tab } from "../tab.ts";
import { ask, cleared, currentTab, findTarget } from "../targets.ts";

/** Reads at once if the tab holds a page, and otherwise when the one that is loading has come. */
export async function readNow<T>(call: Call, tab: Tab, work: () => Promise<T>): Promise<T> {
  const { state, failed } = tab.page.mainFrame;
  try {
    if (state !== "navigating" && !failed) return await work();
  } catch (error) {
    if (!(error instanceof DocumentGone)) throw error;
  }
  const done = await whenSettled(call, tab, async () => ({ value: await work() }));
  if (!done) throw stillLoading();
  return done.value;
}

export interface SnapshotRequest {
  target?: string;
  interactive?: boolean;
  urls?: boolean;
  depth?: number;
  maxTokens?: number;
  page?: number;
  filename?: string;
}

async function saveTable(call: Call, { lines, cut }: Snapshot, filename: string): Promise<void> {
  const tables = lines.filter((line) => /^(table|grid|treegrid)$/.test(roleOf(line)));
  if (tables.length > 1) {
    const pageLines = tables.slice(0, 20).map((line) => renderLine({ ...line, depth: 0 }, call.session.refs.refOf));
    throw new PortholeError("argument", "There is more than one table. Give one of these as target.", { pageLines });
  }
  const rows = tableRows(lines);
  if (rows.length === 0)
    throw new PortholeError("argument", "There is no table here to save as CSV. Give a table as target.");
  if (cut) throw new PortholeError("refused", "The table has over a million elements, and cannot be saved whole.");
  call.answer.notes.push(`Saved ${rows.length} rows to ${await call.session.output.write(filename, toCsv(rows))}`);
  if (tables.flatMap(itemsOf).some((item) => item.states?.includes("partial"))) {
    call.answer.advice.push("The page holds only some of this table's rows at a time. Scroll it, and save the rest.");
  }
}

export async function snapshot(
  call: Call,
  { target, interactive, urls, depth, maxTokens, page, filename }: SnapshotRequest,
): Promise<void> {
  const tab = currentTab(call);
  const { output, refs, masks } = call.session;
  if (filename !== undefined) output.pathOf(filename);
  const flatRows = /\.csv$/i.test(filename ?? "");
  const narrows = interactive || depth !== undefined;
  await readNow(call, tab, async () => {
    const scope = target === undefined ? undefined : await findTarget(call, tab, target);
    if (scope) cleared(call, scope, await ask(call, scope, "field", scope.id));
    const read = await readTab(call, tab, { scope, urls, flatRows, thorough: true });
    const kept = interactive ? controlsOnly(read.lines) : (line: Line): Line => line;
    const filter = narrows ? (line: Line) => (line.depth < (depth ?? Infinity) ? kept(line) : undefined) : undefined;
    if (filename === undefined) {
      const custom = !!scope || urls || narrows || maxTokens !== undefined;
      await presentSnapshot(call, tab, read, { budget: maxTokens, page, custom, filter });
      if (scope || urls) return;
      tab.glimpse = narrows ? read : undefined;
      if (!narrows) tab.baseline = read;
    } else if (flatRows) {
      await saveTable(call, read, filename);
    } else {
      const lines = read.lines
        .flatMap((line) => (filter ? (filter(line) ?? []) : line))
        .map((line) => renderLine(line, refs.refOf));
      const path = await output.write(
        filename,
        `${labelled([headerOf(tab, read), ...lines].map(masks.applyToLine))}\n`,
      );
      call.answer.notes.push(`Saved ${lines.length} lines to ${path}`);
    }
  });
}
