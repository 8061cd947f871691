/** How an agent uses each server, in the cheapest way that its documentation offers. */
import { chmodSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { CLI, type Connection, connect, type Launch } from "../demo/client.ts";

export type ToolCall = [name: string, args: Record<string, unknown>];

export interface Contender {
  name: string;
  launch(browser: string, folder: string): Launch;
  open(url: string): ToolCall;
  /** The whole page, with no budget. */
  read: ToolCall;
  click(ref: string): ToolCall;
  type(ref: string, text: string): ToolCall;
  screenshot: ToolCall;
  close?: ToolCall;
  /** Matches the line of a control, and captures its ref. */
  refPattern(label: string): string;
}

export const peer = (path: string): string => join(import.meta.dirname, "node_modules", path);
const asRoot = process.getuid?.() === 0;
const { execPath: command } = process;

export const PORTHOLE: Contender = {
  name: "Porthole",
  launch: (browser, folder) => ({
    command,
    args: [CLI, "mcp", "--allow-local"],
    env: { CHROME_PATH: browser, PORTHOLE_HOME: folder },
  }),
  open: (url) => ["browser_navigate", { url }],
  read: ["browser_snapshot", { maxTokens: 10_000_000 }],
  click: (target) => ["browser_click", { target }],
  type: (target, text) => ["browser_type", { target, text }],
  screenshot: ["browser_take_screenshot", {}],
  refPattern: (label) => `${label}.*?\\[(e\\d+)\\]`,
};

export const PEERS: Contender[] = [
  {
    ...PORTHOLE,
    name: "playwright-mcp",
    launch: (browser) => ({
      command,
      args: [
        peer("@playwright/mcp/cli.js"),
        "--headless",
        "--isolated",
        "--executable-path",
        browser,
        ...(asRoot ? ["--no-sandbox"] : []),
      ],
    }),
    read: ["browser_snapshot", {}],
    refPattern: (label) => `${label}.*?\\[ref=(\\w+)\\]`,
  },
  {
    name: "chrome-devtools-mcp",
    launch: (browser) => ({
      command,
      args: [
        peer(".bin/chrome-devtools-mcp"),
        ..."--headless --isolated --no-page-id-routing --no-usage-statistics --no-performance-crux --viewport=1280x720".split(
          " ",
        ),
        `--executablePath=${browser}`,
        ...(asRoot ? ["--chrome-arg=--no-sandbox"] : []),
      ],
      env: { CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1" },
    }),
    open: (url) => ["navigate_page", { url }],
    read: ["take_snapshot", {}],
    click: (uid) => ["click", { uid, includeSnapshot: true }],
    type: (uid, value) => ["fill", { uid, value, includeSnapshot: true }],
    screenshot: ["take_screenshot", {}],
    refPattern: (label) => `uid=(\\w+) ${label}`,
  },
  {
    name: "agent-browser",
    launch(browser, folder) {
      const program = peer(`agent-browser/bin/agent-browser-${process.platform}-${process.arch}`);
      chmodSync(program, 0o755);
      return {
        command: program,
        args: ["mcp"],
        env: { AGENT_BROWSER_EXECUTABLE_PATH: browser, AGENT_BROWSER_SOCKET_DIR: folder, HOME: folder },
      };
    },
    open: (url) => ["agent_browser_open", { url }],
    read: ["agent_browser_snapshot", { interactive: false }],
    click: (ref) => ["agent_browser_click", { selector: `@${ref}` }],
    type: (ref, text) => ["agent_browser_fill", { selector: `@${ref}`, text }],
    screenshot: ["agent_browser_screenshot", {}],
    close: ["agent_browser_close", {}],
    refPattern: (label) => `${label}.*?ref=(e\\d+)`,
  },
];

/** Only opens pages and takes screenshots. It is bundled, as loading TypeScript would be billed to its start. */
export const LIMIT: Contender = {
  ...PORTHOLE,
  name: "Bare CDP",
  launch(browser, folder) {
    const outfile = join(folder, "limit.cjs");
    const entryPoints = [join(import.meta.dirname, "limit.ts")];
    if (!existsSync(outfile)) buildSync({ entryPoints, outfile, bundle: true, platform: "node" });
    return { command, args: [outfile, browser] };
  },
};

const MAX_LOOKS = 50;
const folders = new Map<Contender, string>();

/** Each has a home of its own, which is new in the first round and then lasts, as a user's does. */
function folderOf(contender: Contender): string {
  const folder = folders.get(contender) ?? mkdtempSync(join(tmpdir(), "bench-"));
  folders.set(contender, folder);
  return folder;
}

process.once("exit", () => {
  for (const folder of folders.values()) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
});

export type Door = Pick<Connection, "call"> & { client: { close(): Promise<unknown> } };

/** An agent at work with one server. */
export class Agent<Way extends Door = Connection> {
  /** The answers so far, newest first. */
  private seen: string[] = [];

  constructor(
    readonly contender: Contender,
    readonly connection: Way,
  ) {}

  static async start(contender: Contender, browser: string): Promise<Agent> {
    const folder = folderOf(contender);
    return new Agent(contender, await connect({ ...contender.launch(browser, folder), cwd: folder, stderr: "ignore" }));
  }

  /** Makes a call, then reads the page until it shows `expected`. Gives all that the agent had to take in. */
  async until(call: ToolCall, expected: string): Promise<string> {
    let taken = "";
    for (let looks = 0, next = call; looks < MAX_LOOKS; looks++, next = this.contender.read) {
      const { text, isError } = await this.connection.call(...next);
      if (isError) throw new Error(`${this.contender.name}: ${next[0]} failed: ${text}`);
      this.seen = [text, ...this.seen.slice(0, 10)];
      taken += text;
      // playwright-mcp echoes the code that it ran, which is not the state of the page.
      if (text.replace(/```js.*?```/gs, "").includes(expected)) return taken;
    }
    throw new Error(`${this.contender.name} never showed ${expected}`);
  }

  ref(role: string, name: string): string {
    const pattern = new RegExp(this.contender.refPattern(`${role} "${name.replace(/[()]/g, "\\$&")} ?"`));
    const ref = this.seen.map((text) => pattern.exec(text)?.[1]).find(Boolean);
    if (!ref) throw new Error(`${this.contender.name} shows no ${role} "${name}" in:\n${this.seen[0]}`);
    return ref;
  }

  async stop(): Promise<void> {
    if (this.contender.close) await this.connection.call(...this.contender.close);
    await this.connection.client.close();
  }
}
