/** Gives a screenshot to its reader: as pictures to one who sees, and otherwise as files. */
import { randomBytes } from "node:crypto";
import { abortable } from "../base/abort.ts";
import { PortholeError } from "../base/errors.ts";
import { type Picture, type ToolResult, textResult } from "../base/result.ts";
import type { Settings } from "../config/settings.ts";
import { masker } from "../policy/mask.ts";
import { Answer } from "../session/answer.ts";
import { OutputFolder } from "../session/files.ts";
import type { DoorOptions } from "./backend.ts";

export const USE_SNAPSHOT = "browser_snapshot is more exact for structure and text.";

export function failureOf(error: unknown, { secrets }: Settings, lead = ""): ToolResult {
  if (!(error instanceof PortholeError)) throw error;
  const answer = new Answer();
  answer.fail({ message: lead + error.message, pageLines: error.pageLines });
  return textResult(masker(secrets)(answer.toString()), error.code);
}

async function reasonToWithhold({ model }: Settings, signal: AbortSignal | undefined): Promise<string | undefined> {
  if (!model) return undefined;
  const { sees } = await import("../vision/sees.ts");
  try {
    if (await abortable(signal, () => sees(model))) return undefined;
    return "The image is not attached, because this model does not take images.";
  } catch (error) {
    if (!(error instanceof PortholeError) || error.code === "cancelled") throw error;
    return `The image is not attached, because it is not known whether this model takes images. ${error.message}`;
  }
}

function save(images: Picture[], { outputDir }: Settings): Promise<string[]> {
  const output = new OutputFolder(outputDir);
  const stem = `screenshot-${Date.now()}-${randomBytes(2).toString("hex")}`;
  return Promise.all(
    images.map(({ data, mimeType }, at) => {
      const name = `${stem}${images.length > 1 ? `-${at + 1}` : ""}.${mimeType === "image/png" ? "png" : "jpg"}`;
      return output.write(name, Buffer.from(data, "base64"));
    }),
  );
}

export async function deliver(
  result: ToolResult,
  settings: Settings,
  { cwd, forProgram, signal }: DoorOptions,
): Promise<ToolResult> {
  const advice: string[] = [];
  try {
    if (cwd === undefined) {
      const reason = forProgram ? undefined : await reasonToWithhold(settings, signal);
      if (!reason) return result;
      advice.push(reason, USE_SNAPSHOT);
      if (settings.visionModel) advice.push("To learn how it looks, put a question to view_image.");
    }
    const saved = result.files.length === 0 ? await save(result.images, settings) : [];
    const text = [result.text, ...saved.map((path) => `Saved to ${path}`), ...advice].join("\n");
    return { ...result, text, images: [], files: [...result.files, ...saved] };
  } catch (error) {
    return failureOf(error, settings);
  }
}
