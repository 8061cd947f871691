/** Porthole's own tools, on a session of a local browser. */

import type { ToolResult } from "../base/result.ts";
import type { Settings } from "../config/settings.ts";
import { type OpenContext, Session } from "../session/session.ts";
import type { ToolListing } from "../tools/catalog.ts";
import type { Backend, DoorOptions } from "./backend.ts";
import { Watched } from "./watch/watched.ts";

export class NativeBackend implements Backend {
  private readonly session: Session;
  private readonly watched: Watched;

  /** `release` is called when the backend closes. */
  constructor(
    settings: Settings,
    openContext: OpenContext,
    private readonly release?: () => Promise<void>,
  ) {
    this.session = new Session(settings, openContext, async (...args) =>
      (await import("../engine/chromium/attach.ts")).attachToRunningChrome(...args),
    );
    this.watched = new Watched(this.session);
  }

  get isTakenOver(): boolean {
    return !!this.watched.takeover;
  }

  warmUp(): void {
    this.session.warmUp();
  }

  // The tools load only now, so as not to delay the browser's start.
  async listTools(): Promise<ToolListing[]> {
    return (await import("../tools/catalog.ts")).listTools(this.session.settings);
  }

  async callTool(name: string, args: unknown, options?: DoorOptions): Promise<ToolResult> {
    for (const rule of options?.grants ?? []) this.session.gate.permissions.grant(rule);
    const { callTool } = await import("../tools/dispatch.ts");
    return this.watched.record(name, args, options, (watched) => callTool(this.session, name, args, watched));
  }

  async close(): Promise<void> {
    this.watched.close();
    await Promise.all([this.release?.(), this.session.close()]);
  }
}
