/** Runs one tool call for any door: checks it, queues it, and turns whatever happens into a result. */
import type * as z from "zod";
import { messageOf, PortholeError } from "../base/errors.ts";
import type { ToolResult } from "../base/result.ts";
import { DocumentGone } from "../engine/driver.ts";
import { Answer } from "../session/answer.ts";
import { type Call, type CallOptions, DialogOpened } from "../session/call.ts";
import { addNews } from "../session/news.ts";
import type { Session } from "../session/session.ts";
import { dialogError } from "../session/targets.ts";
import { clip, quote } from "../snapshot/quote.ts";
import { asCommand, isOn, nameOf, renameTools, TOOLS } from "./catalog.ts";
import type { Tool, ToolSpec } from "./definition.ts";

export interface DispatchOptions extends CallOptions {
  /** Set for a command from the user's shell: file names begin in this folder, and advice names commands. */
  cwd?: string;
}

/** What playwright-mcp called `target` before. */
const FORMER_NAMES: Readonly<Record<string, string>> = { ref: "target", startRef: "startTarget", endRef: "endTarget" };

/** Reads `null` as absent, as some model APIs send it. Arguments nest only as deep as a form's fields. */
function normalised(args: unknown, depth = 0): unknown {
  if (typeof args !== "object" || args === null || depth > 2) return args;
  if (Array.isArray(args)) return args.map((each) => normalised(each, depth + 1));
  const given = Object.entries(args).filter(([, value]) => value !== null);
  const renamed = (key: string): string => {
    const name = Object.hasOwn(FORMER_NAMES, key) ? (FORMER_NAMES[key] as string) : key;
    return given.some(([other]) => other === name) ? key : name;
  };
  return Object.fromEntries(given.map(([key, value]) => [renamed(key), normalised(value, depth + 1)]));
}

export function describeIssue(issue: z.core.$ZodIssue): string {
  if (issue.code === "unrecognized_keys")
    return `${clip(JSON.stringify(issue.keys).slice(1, -1), 200)} is not supported`;
  const path = issue.path.join(".") || "arguments";
  return issue.message.endsWith("received undefined") ? `${path} is required` : `${path}: ${issue.message}`;
}

export const planModeError = (): PortholeError =>
  new PortholeError(
    "refused",
    "Plan mode opens and reads pages, but does not act on them. Only the user can change the mode.",
  );

export function checkedArguments(tool: ToolSpec, name: string, given: unknown): unknown {
  const parsed = tool.accepted.safeParse(normalised(given ?? {}));
  if (parsed.success) return parsed.data;
  const takes = Object.keys(tool.listed.shape).join(", ") || "no arguments";
  throw new PortholeError(
    "argument",
    `${parsed.error.issues.slice(0, 5).map(describeIssue).join("; ")}. ${name} takes ${takes}.`,
  );
}

function prepare({ settings }: Session, name: string, given: unknown): { tool: Tool; args: never } {
  const tool = TOOLS.find((each) => each.name === name || each.shortName === name);
  if (!tool) throw new PortholeError("argument", `There is no tool ${JSON.stringify(clip(name, 100))}.`);
  if (!isOn(tool, settings))
    throw new PortholeError("refused", `${name} is off. The user can switch it on with --caps ${tool.capability}.`);
  const args = checkedArguments(tool, name, given) as never;
  if (settings.mode === "plan" && tool.risk === "act" && !tool.isHarmless?.(args)) {
    throw planModeError();
  }
  return { tool, args };
}

function asFailure(error: unknown, call: Call | undefined): PortholeError | undefined {
  if (error instanceof PortholeError) return error;
  if (error instanceof DialogOpened) return call?.acted ? undefined : dialogError();
  if (error instanceof DocumentGone)
    return new PortholeError("navigation", "The page navigated during the call. Take a new snapshot.");
  // The words of an unforeseen error may come from the page.
  return new PortholeError("crashed", "The call failed unexpectedly. Take a snapshot, or navigate again.", {
    pageLines: [quote(clip(messageOf(error), 500))],
    cause: error,
  });
}

export async function callTool(
  session: Session,
  name: string,
  given: unknown,
  options: DispatchOptions = {},
): Promise<ToolResult> {
  let answer = new Answer();
  let files: string[] = [];
  let failure: PortholeError | undefined;
  try {
    const { tool, args } = prepare(session, name, given);
    tool.precheck?.(session);
    await session.run(options, tool.isUrgent?.(args, session) ?? false, async (call) => {
      answer = call.answer;
      session.output.cwd = options.cwd;
      try {
        await call.wait(Promise.resolve());
        await tool.run(call, args);
      } catch (error) {
        failure = asFailure(error, call);
        call.unchanged = false;
      }
      files = session.output.written.splice(0);
      if (failure?.code !== "cancelled") addNews(call);
    });
  } catch (error) {
    failure = asFailure(error, undefined);
  }
  if (failure) answer.fail(failure);
  const called = (tool: ToolSpec): string =>
    options.cwd === undefined ? nameOf(tool, session.settings) : asCommand(tool);
  for (const ours of [answer.notes, answer.advice]) {
    ours.forEach((line, at) => {
      ours[at] = session.masks.named(renameTools(line, called), true);
    });
  }
  answer.pageLines = session.masks.any ? answer.pageLines.map(session.masks.applyToLine) : answer.pageLines;
  return { text: answer.toString(), images: answer.images, files, error: failure?.code };
}
