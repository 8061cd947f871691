/** Serves `view_image`: questions to the vision model about one session's screenshots. */
import { resolve } from "node:path";
import { abortable } from "../base/abort.ts";
import { pushBounded } from "../base/bounded.ts";
import { PortholeError } from "../base/errors.ts";
import { type Picture, type ToolResult, textResult } from "../base/result.ts";
import type { Settings } from "../config/settings.ts";
import { masker } from "../policy/mask.ts";
import { Answer } from "../session/answer.ts";
import { clip, quote } from "../snapshot/quote.ts";
import { listingOf, type ToolListing } from "../tools/catalog.ts";
import { checkedArguments } from "../tools/dispatch.ts";
import { VIEW_IMAGE } from "../tools/view-image.ts";
import { askAbout, ImagesRejected } from "../vision/endpoint.ts";
import { sees } from "../vision/sees.ts";
import { failureOf, USE_SNAPSHOT } from "./screenshots.ts";

const MAX_KEPT = 10;
const ANSWER_LIMIT_MS = 120_000;
const MAX_ANSWER_LENGTH = 10_000;

/** The pictures stay in memory, so that nothing that is on disk under their names can ever be sent. */
type Taken = Pick<ToolResult, "images" | "files">;

export class ImageQuestions {
  private readonly taken: Taken[] = [];

  constructor(private readonly settings: Settings) {}

  get listing(): ToolListing {
    return listingOf(VIEW_IMAGE, this.settings);
  }

  keep(screenshot: Taken): void {
    pushBounded(this.taken, screenshot, MAX_KEPT);
  }

  /** Answers once the calls before it are done. */
  async answer(given: unknown, earlier: Promise<unknown>, signal: AbortSignal | undefined): Promise<ToolResult> {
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
      answer.quote([quote(clip(masker(this.settings.secrets)(said), MAX_ANSWER_LENGTH))]);
      return textResult(answer.toString());
    } catch (error) {
      if (error instanceof ImagesRejected)
        return textResult(`The model that vision_model names does not take images. ${USE_SNAPSHOT}`, "model");
      const endpoint = error instanceof PortholeError && ["model", "config"].includes(error.code);
      return failureOf(error, this.settings, endpoint ? "The vision model could not be asked. " : "");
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
}
