/** The tools that are off until their capability is switched on. */
import * as z from "zod";
import { PortholeError } from "../base/errors.ts";
import { plural } from "../base/plural.ts";
import { ScriptFailed } from "../engine/driver.ts";
import { act } from "../session/actions/act.ts";
import { fieldOf } from "../session/actions/fields.ts";
import type { Call } from "../session/call.ts";
import type { Target } from "../session/refs.ts";
import { findTarget, obstacleError, refuseIfSignedIn, steadyTab } from "../session/targets.ts";
import { uploadable } from "../session/uploads.ts";
import { clip, inert, quote } from "../snapshot/quote.ts";
import { defineTool, element, filename, MAX_TEXT_LENGTH, type Tool, target } from "./definition.ts";

const MAX_RESULT_LENGTH = 20_000;

async function checkFileField(call: Call, found: Target, fileCount: number): Promise<void> {
  const { kind, disabled } = await fieldOf(call, found);
  if (kind !== "file") {
    throw new PortholeError(
      "target",
      `${found.label} is not a file field. Click it, and then give the files with no target.`,
    );
  }
  if (disabled) throw obstacleError(call, found, { obstacle: "disabled" });
  if (fileCount === 0 && !call.tab?.chooser)
    throw new PortholeError("argument", "Give paths. No chooser is open to cancel.");
}

export const optionalTools: Tool[] = [
  defineTool({
    name: "browser_evaluate",
    positional: ["target"],
    description:
      "Run a JavaScript function in the page, such as () => document.title. With a target, it gets that element.",
    risk: "act",
    capability: "evaluate",
    args: { function: z.string().min(1).max(MAX_TEXT_LENGTH), target: target.optional() },
    unlisted: { element },
    run: (call, args) =>
      act(call, async (tab) => {
        refuseIfSignedIn(tab, "Running script");
        const { mask } = call.session;
        const found = args.target === undefined ? undefined : await findTarget(call, tab, args.target);
        if (found) await fieldOf(call, found);
        call.acted = true;
        const json = await call
          .step((found?.frame ?? tab.page.mainFrame).evaluate(args.function, found?.id))
          .catch((cause) => {
            if (!(cause instanceof ScriptFailed)) throw cause;
            throw new PortholeError("argument", "The script threw.", {
              pageLines: [quote(clip(mask(cause.message), 2_000))],
              cause,
            });
          });
        if (call.tab?.page.evaluatesApart)
          call.answer.advice.push("On this engine the script sees the DOM, but not the page's variables.");
        const result = mask(String(json));
        call.answer.notes.push(
          result.length > MAX_RESULT_LENGTH
            ? `The script ran. Its result is cut at ${MAX_RESULT_LENGTH} characters.`
            : "The script ran.",
        );
        call.answer.quote([`result: ${inert(clip(result, MAX_RESULT_LENGTH))}`]);
      }),
  }),
  defineTool({
    name: "browser_file_upload",
    command: "upload",
    positional: ["paths"],
    description: "Give files to the open file chooser, or to a target file field. No paths cancels the chooser.",
    risk: "act",
    capability: "upload",
    args: { paths: z.array(z.string().min(1).max(4_096)).max(100).optional(), target: target.optional() },
    unlisted: { element },
    run: (call, { paths = [], target: given }) =>
      act(call, async (tab) => {
        const { uploadDirs } = call.session.settings;
        const found = given === undefined ? undefined : await findTarget(call, tab, given);
        if (found) await checkFileField(call, found, paths.length);
        const folders =
          uploadDirs.length > 0 ? uploadDirs : await call.wait(call.options.roots?.() ?? Promise.resolve([]));
        const files = await Promise.all(paths.map((path) => uploadable(path, folders)));
        const chooser = found ? await call.step(found.frame.fileField(found.id)) : tab.chooser;
        if (!chooser)
          throw new PortholeError(
            "target",
            "No file chooser is open. Click the upload control first, or give the file field as target.",
          );
        if (files.length > 1 && !chooser.multiple)
          throw new PortholeError("argument", "This field takes only one file.");
        call.acted = true;
        if (files.length > 0) await call.step(chooser.choose(files), true);
        tab.chooser = undefined;
        call.answer.notes.push(
          files.length > 0 ? `Gave it ${plural(files.length, "file")}.` : "Cancelled the file chooser.",
        );
      }),
  }),
  defineTool({
    name: "browser_pdf_save",
    command: "pdf",
    positional: ["filename"],
    description: "Save the page as a PDF.",
    risk: "read",
    capability: "pdf",
    args: { filename: filename.optional() },
    async run(call, { filename: name = `page-${Date.now()}.pdf` }) {
      const { output } = call.session;
      output.pathOf(name);
      refuseIfSignedIn(call.session.tabs.current, "Saving a PDF");
      const pdf = await call.step(steadyTab(call).page.pdf(), true);
      call.answer.notes.push(`Saved to ${await output.write(name, pdf)}`);
    },
  }),
];
