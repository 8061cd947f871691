/** Stands in front of a backend, so that its screenshots reach only those who can see them. */
import { ignore } from "../base/errors.ts";
import type { ToolResult } from "../base/result.ts";
import type { Settings } from "../config/settings.ts";
import type { ToolListing } from "../tools/catalog.ts";
import type { Backend, DoorOptions } from "./backend.ts";
import type { ImageQuestions } from "./image-questions.ts";

export class SightedBackend implements Backend {
  private loaded: Promise<ImageQuestions> | undefined;
  /** The calls so far, since a question may be about a screenshot that is still being taken. */
  private earlier: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly inner: Backend,
    private readonly settings: Settings,
  ) {}

  async listTools(): Promise<ToolListing[]> {
    const tools = await this.inner.listTools();
    return this.settings.visionModel ? [...tools, (await this.questions()).listing] : tools;
  }

  async callTool(name: string, args: unknown, options: DoorOptions = {}): Promise<ToolResult> {
    if (name === "view_image") return (await this.questions()).answer(args, this.earlier, options.signal);
    const result = this.relay(name, args, options);
    this.earlier = Promise.allSettled([this.earlier, result]).then(ignore);
    return result;
  }

  close(): Promise<void> {
    return this.inner.close();
  }

  private async relay(name: string, args: unknown, options: DoorOptions): Promise<ToolResult> {
    const result = await this.inner.callTool(name, args, options);
    if (name === "browser_close" && !result.error) this.loaded = undefined;
    // A fault in the host's callback is not the call's.
    for (const picture of result.images) (async () => options.onImage?.(picture))().catch(console.error);
    if (result.images.length === 0) return result;
    const delivered = await (await import("./screenshots.ts")).deliver(result, this.settings, options);
    if (this.settings.visionModel) (await this.questions()).keep({ images: result.images, files: delivered.files });
    return delivered;
  }

  private questions(): Promise<ImageQuestions> {
    this.loaded ??= import("./image-questions.ts").then(({ ImageQuestions }) => new ImageQuestions(this.settings));
    return this.loaded;
  }
}
