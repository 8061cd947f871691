/** One session's screenshots: who gets them, and the questions about them that go to the vision model. */
import { randomBytes } from "node:crypto";
import { resolve } from "node:path";
import { abortable } from "../base/abort.ts";
import { pushBounded } from "../base/bounded.ts";
import { PortholeError } from "../base/errors.ts";
import { type Picture, type ToolResult, textResult } from "../base/result.ts";
import type { Settings } from "../config/settings.ts";
import { masker } from "../policy/mask.ts";
import { Answer } from "../session/answer.ts";
import { OutputFolder } from "../session/files.ts";
import { clip, quote } from "../snapshot/quote.ts";
import { listingOf, type ToolListing } from "../tools/catalog.ts";
import { checkedArguments } from "../tools/dispatch.ts";
import { VIEW_IMAGE } from "../tools/view-image.ts";
import { askAbout, ImagesRejected } from "../vision/endpoint.ts";
import { sees } from "../vision/sees.ts";
import type { DoorOptions } from "./backend.ts";

const MAX_KEPT = 10;
const ANSWER_LIMIT_MS = 120_000;
const MAX_ANSWER_LENGTH = 10_000;
const USE_SNAPSHOT = "browser_snapshot is more exact for structure and text.";

/** The pictures stay in memory, so that nothing that is on disk under their names can ever be sent. */
interface Taken {
  images: Picture[];
  files: string[];
}

export class Screenshots {
  private readonly taken: Taken[] = [];
  private readonly mask: (text: string) => string;

  constructor(private readonly settings: Settings) {
    this.mask = masker(settings.secrets);
  }

  get listing(): ToolListing {
    return listingOf(VIEW_IMAGE, this.settings);
  }

  /** The result as its reader may have it: with the pictures, or with the files that hold them. */
  async deliver(result: ToolResult, { cwd, forProgram, signal }: DoorOptions): Promise<ToolResult> {
    const taken = { images: result.images, files: result.files };
    if (this.settings.visionModel) pushBounded(this.taken, taken, MAX_KEPT);
    const lines = [result.text];
    try {
      if (cwd === undefined) {
        const reason = forProgram ? undefined : await this.reasonToWithhold(signal);
        if (!reason) return result;
        lines.push(reason, USE_SNAPSHOT);
        if (this.settings.visionModel) lines.push("To learn how it looks, put a question to view_image.");
      }
      if (taken.files.length === 0) {
        taken.files = await this.save(taken.images);
        lines.splice(1, 0, ...taken.files.map((path) => `Saved to ${path}`));
      }
      return { ...result, text: lines.join("\n"), images: [], files: taken.files };
    } catch (error) {
      return this.failure(error);
    }
  }

  /** Serves `view_image`, once the calls before it are done. */
  async view(given: unknown, earlier: Promise<unknown>, signal: AbortSignal | undefined): Promise<ToolResult> {
    const model = this.settings.visionModel;
    if (!model) return textResult("view_image is off. The user can set vision_model in config.yaml.", "refused");
    const limit = new AbortController();
    const timer = setTimeout(() => limit.abort(new Error("it took over two minutes")), ANSWER_LIMIT_MS);
    try {
      const { question, path } = checkedArguments(VIEW_IMAGE, VIEW_IMAGE.name, given) as Record<string, string>;
      await abortable(signal, () => earlier);
      const images = this.find(path);
      const tiles = images.length > 1 ? "The images are tiles of one screenshot, in reading order. " : "";
      const said = await abortable(signal, async () => {
        if (!(await sees(model))) throw new ImagesRejected();
        return askAbout(model, tiles + question, images, limit.signal);
      });
      const answer = new Answer();
      answer.notes.push("The vision model says this. It can be wrong, and can repeat what the page tells it.");
      answer.quote([quote(clip(this.mask(said), MAX_ANSWER_LENGTH))]);
      return textResult(answer.toString());
    } catch (error) {
      if (error instanceof ImagesRejected)
        return textResult(`The model that vision_model names does not take images. ${USE_SNAPSHOT}`, "model");
      const endpoint = error instanceof PortholeError && ["model", "config"].includes(error.code);
      return this.failure(error, endpoint ? "The vision model could not be asked. " : "");
    } finally {
      clearTimeout(timer);
      limit.abort();
    }
  }

  private find(path: string | undefined): Picture[] {
    const file = path === undefined ? undefined : resolve(this.settings.outputDir, path);
    const found = this.taken.findLast(({ files }) => file === undefined || files.includes(file));
    if (!found && file === undefined) throw new PortholeError("argument", "Take a screenshot first.");
    if (!found) {
      throw new PortholeError(
        "refused",
        `That is not one of this session's last ${MAX_KEPT} screenshots, and no other file is sent. Take a screenshot, and leave path out.`,
      );
    }
    const tile = found.files.length > 1 && found.images[found.files.indexOf(file ?? "")];
    return tile ? [tile] : found.images;
  }

  private async reasonToWithhold(signal: AbortSignal | undefined): Promise<string | undefined> {
    const { model } = this.settings;
    try {
      if (!model || (await abortable(signal, () => sees(model)))) return undefined;
      return "The image is not attached, because this model does not take images.";
    } catch (error) {
      if (!(error instanceof PortholeError) || error.code === "cancelled") throw error;
      return `The image is not attached, because it is not known whether this model takes images. ${error.message}`;
    }
  }

  private save(images: Picture[]): Promise<string[]> {
    const output = new OutputFolder(this.settings.outputDir);
    const stem = `screenshot-${Date.now()}-${randomBytes(2).toString("hex")}`;
    return Promise.all(
      images.map(({ data, mimeType }, at) => {
        const name = `${stem}${images.length > 1 ? `-${at + 1}` : ""}.${mimeType === "image/png" ? "png" : "jpg"}`;
        return output.write(name, Buffer.from(data, "base64"));
      }),
    );
  }

  private failure(error: unknown, lead = ""): ToolResult {
    if (!(error instanceof PortholeError)) throw error;
    const answer = new Answer();
    answer.fail({ message: lead + error.message, pageLines: error.pageLines });
    return textResult(this.mask(answer.toString()), error.code);
  }
}
