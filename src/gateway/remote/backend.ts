/** Another server's browser tools, behind our risk annotations, permission gate, output cap and untrusted label. */
import type { CallToolResult } from "@modelcontextprotocol/client";
import { PortholeError } from "../../base/errors.ts";
import type { Picture, ToolResult } from "../../base/result.ts";
import type { Settings } from "../../config/settings.ts";
import type { Resolver } from "../../egress/resolver.ts";
import { masker } from "../../policy/mask.ts";
import { originOf, parseUrl, placeOf } from "../../policy/place.ts";
import { Answer } from "../../session/answer.ts";
import { Gate } from "../../session/guard/gate.ts";
import type { Approver } from "../../session/guard/question.ts";
import { pageUrlIn } from "../../snapshot/page-url.ts";
import { clip, foreignLines } from "../../snapshot/quote.ts";
import { annotationsFor, type ToolListing } from "../../tools/catalog.ts";
import { planModeError } from "../../tools/dispatch.ts";
import { MAX_BASE64_BYTES, TILES_PER_ANSWER } from "../../vision/tiles.ts";
import type { Backend, DoorOptions } from "../backend.ts";
import { riskOf } from "./allowlist.ts";
import type { Link } from "./link.ts";

const MAX_OUTPUT_LENGTH = 50_000;
const MAX_DESCRIPTION_LENGTH = 1_000;

export interface RemoteSetUp {
  offers(name: string): boolean;
  link(gate: Gate): Link;
  resolver?: Resolver;
  release?(): void;
}

export class RemoteBackend implements Backend {
  private readonly gate: Gate;
  private readonly link: Link;
  private readonly mask: (text: string) => string;
  private approver: Approver | undefined;
  /** Where the last answer left the remote tab. */
  private pageUrl = "";

  constructor(
    private readonly settings: Settings,
    private readonly setUp: RemoteSetUp,
  ) {
    this.mask = masker(settings.secrets);
    this.gate = new Gate(settings, { approver: () => this.approver, mask: this.mask }, setUp.resolver);
    this.link = setUp.link(this.gate);
  }

  async listTools(): Promise<ToolListing[]> {
    return (await this.link.tools())
      .filter(({ name }) => this.setUp.offers(name))
      .map(({ name, description = "", inputSchema }) => ({
        name,
        description: clip(description, MAX_DESCRIPTION_LENGTH),
        inputSchema: inputSchema as ToolListing["inputSchema"],
        annotations: annotationsFor(riskOf(name)),
      }));
  }

  async callTool(
    name: string,
    given: unknown,
    { signal, approver, grants = [] }: DoorOptions = {},
  ): Promise<ToolResult> {
    const answer = new Answer();
    let error: ToolResult["error"];
    try {
      this.approver = approver;
      for (const rule of grants) this.gate.permissions.grant(rule);
      const args = await this.admit(name, { ...(given as object) });
      const result = await this.link.call(name, args, riskOf(name) !== "read", signal);
      this.relay(result, answer);
      if (result.isError) error = "target";
    } catch (failure) {
      if (!(failure instanceof PortholeError)) throw failure;
      answer.fail(failure);
      error = failure.code;
    }
    answer.quote(this.gate.refusals.takeLines());
    answer.advice.push(...this.gate.permissions.notes.splice(0));
    return { text: this.mask(answer.toString()), images: answer.images, files: [], error };
  }

  async close(): Promise<void> {
    await this.link.close();
    this.setUp.release?.();
  }

  private async admit(name: string, args: Record<string, unknown>): Promise<Record<string, unknown>> {
    if (!this.setUp.offers(name))
      throw new PortholeError("refused", `${JSON.stringify(clip(name, 100))} is not among the tools of this browser.`);
    if (args.signed_in) throw new PortholeError("refused", "Only Porthole's own backend can use the signed-in Chrome.");
    const risk = riskOf(name);
    if (this.settings.mode === "plan" && risk === "act" && !(name === "browser_handle_dialog" && args.accept === false))
      throw planModeError();
    if (this.settings.secrets.some((secret) => JSON.stringify(args).includes(`{{secret:${secret.name}}}`))) {
      throw new PortholeError(
        "refused",
        "This machine's secrets are typed only by Porthole's own browser. Nothing was typed.",
      );
    }
    if (risk !== "navigate") this.gate.checkShown(this.pageUrl);
    if (args.url === undefined || args.url === null) return args;
    if (typeof args.url !== "string") throw new PortholeError("argument", "url must be a string.");
    // The server gets the URL as it was judged.
    const { href } = parseUrl(args.url);
    await this.gate.admit(href);
    return { ...args, url: href };
  }

  private relay({ content }: CallToolResult, answer: Answer): void {
    const text = this.mask(content.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n"));
    const place = placeOf(pageUrlIn(text) ?? "");
    if (place) {
      this.pageUrl = originOf(place) + place.path;
      this.gate.permissions.keepVisits(new Set([originOf(place)]));
      this.gate.checkShown(this.pageUrl);
    }
    if (text) answer.quote(foreignLines(clip(text, MAX_OUTPUT_LENGTH)));
    if (text.length > MAX_OUTPUT_LENGTH)
      answer.advice.push(
        `The answer is cut at ${MAX_OUTPUT_LENGTH} of ${text.length} characters. Take a snapshot of one target.`,
      );
    for (const { data, mimeType } of content.filter((part) => part.type === "image").slice(0, TILES_PER_ANSWER)) {
      if (data.length <= MAX_BASE64_BYTES && /^image\/(png|jpeg)$/.test(mimeType))
        answer.images.push({ data, mimeType } as Picture);
      else answer.advice.push("An image was left out: it is over 5 MB, or neither PNG nor JPEG.");
    }
  }
}
