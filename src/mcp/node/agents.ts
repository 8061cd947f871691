/** The agents on a node. Each has a session of its own on the node's one browser. */
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { ignore } from "../../base/errors.ts";
import type { ToolResult } from "../../base/result.ts";
import type { Settings } from "../../config/settings.ts";
import { LocalBrowser } from "../../gateway/local-browser.ts";
import { NativeBackend } from "../../gateway/native.ts";
import type { CallOptions } from "../../session/call.ts";
import { TOOLS } from "../../tools/catalog.ts";
import { Caller } from "../caller.ts";
import { log, type Metrics } from "./telemetry.ts";

export interface Limits {
  /** Begins every session id, so that a load balancer can route by it. */
  name: string;
  maxSessions: number;
  idleMs: number;
}

export class Agent {
  /** Whoever knows it, and has the owner's token, is this agent. */
  readonly id: string;
  readonly caller: Caller;
  /** Called when the session ends. */
  onEnd: (() => void) | undefined;
  running = 0;
  /** Names the session in logs and on disk, and gives no access to it. */
  readonly label = randomBytes(6).toString("hex");
  private readonly backend: NativeBackend;
  private readonly idle: NodeJS.Timeout;

  constructor(
    private readonly agents: Agents,
    readonly owner: string,
  ) {
    const { settings, limits, browser } = agents;
    this.id = `${limits.name}.${randomBytes(16).toString("base64url")}`;
    this.backend = new NativeBackend(
      { ...settings, outputDir: join(settings.outputDir, this.label) },
      browser.openContext,
    );
    this.caller = new Caller({ callTool: (...call) => this.callTool(...call) }, this.id);
    this.idle = setTimeout(() => (this.isInUse ? this.touch() : void agents.end(this, "idle")), limits.idleMs).unref();
  }

  private get isInUse(): boolean {
    return (this.running > 0 && !this.caller.awaitsClient) || this.backend.isTakenOver;
  }

  touch(): void {
    this.idle.refresh();
  }

  async close(): Promise<void> {
    clearTimeout(this.idle);
    this.onEnd?.();
    await this.backend.close();
  }

  private async callTool(name: string, args: unknown, options?: CallOptions): Promise<ToolResult> {
    const start = performance.now();
    this.running++;
    // A client's roots are folders of its own machine. Here they would name the operator's.
    const result = await this.backend
      .callTool(name, args, { ...options, roots: undefined })
      .finally(() => this.running--);
    const ms = Math.round(performance.now() - start);
    const labels = {
      tool: TOOLS.find((each) => each.name === name || each.shortName === name)?.name ?? "unknown",
      outcome: result.error ?? "ok",
    };
    this.agents.metrics.calls.observe(labels, ms / 1_000);
    log("call", { session: this.label, ...labels, ms });
    this.touch();
    return result;
  }
}

export class Agents {
  readonly browser: LocalBrowser;
  private readonly byId = new Map<string, Agent>();

  constructor(
    readonly settings: Settings,
    readonly limits: Limits,
    readonly metrics: Metrics,
  ) {
    this.browser = new LocalBrowser(settings);
  }

  get count(): number {
    return this.byId.size;
  }

  /** A new agent, or why there can be none. */
  begin(owner: string): Agent | string {
    const { maxSessions } = this.limits;
    if (this.count >= maxSessions) return `This node has ${maxSessions} sessions, which is its limit. Try again later.`;
    const agent = new Agent(this, owner);
    this.metrics.sessions.set(this.byId.set(agent.id, agent).size);
    log("session began", { session: agent.label, owner: owner || undefined });
    return agent;
  }

  /** The agent, or why there is none. Another owner's session looks like one that has ended. */
  find(id: string, owner: string): Agent | string {
    const agent = this.byId.get(id);
    if (agent?.owner !== owner) {
      const cause = id.startsWith(`${this.limits.name}.`)
        ? "it was closed or idle too long, or the node restarted"
        : "the node that held it is gone";
      return `This browser session has ended, with its tabs and cookies: ${cause}. Start a new one.`;
    }
    agent.touch();
    return agent;
  }

  async end(agent: Agent, reason: string): Promise<void> {
    if (!this.byId.delete(agent.id)) return;
    this.metrics.sessions.set(this.count);
    log("session ended", { session: agent.label, reason });
    await agent.close().catch(ignore);
  }

  async close(): Promise<void> {
    await Promise.all([this.browser.close(), ...[...this.byId.values()].map((agent) => this.end(agent, "shutdown"))]);
  }
}
