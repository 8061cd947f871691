/** Porthole alone: every tool as pages grow, heavy loads, the guard's own cost, and memory over a soak. */
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { Agent as HttpAgent, type RequestListener, request } from "node:http";
import { join } from "node:path";
import { finished } from "node:stream/promises";
import type { Served } from "../demo/serve.ts";
import { loadSettings } from "../src/config/load.ts";
import { dialer } from "../src/egress/dial.ts";
import { GuardProxy } from "../src/egress/proxy.ts";
import { Gate } from "../src/session/guard/gate.ts";
import { makeHome } from "../test/support/harness.ts";
import { Agent, type Door, PORTHOLE } from "./contenders.ts";
import { agentsAtDoors } from "./doors.ts";
import { figure, median, megabytes, megabytesBelow, table, timed } from "./measure.ts";
import { html, LAST_WORDS, pageOf, servePages } from "./pages.ts";

const NODES = [50, 10_000, 100_000];
const BIG_FILE = Buffer.alloc(100_000_000);

const WIDGETS = `<input type=checkbox id=box><select id=sea><option>North<option>Baltic</select><input type=file id=file>
  <button id=ask onclick="confirm('Sure?')">Ask</button><b id=from draggable=true>Drag</b> <b id=to ondragover="return false" ondrop="this.append('+')">Drop</b>`;

/** Each entry is five elements. */
const list = (nodes: number): string =>
  Array.from(
    { length: nodes / 5 },
    (_, at) =>
      `<div><b>Item ${at}</b> <span>in stock</span> <a href="/item/${at}">Details</a> <button>Buy</button></div>`,
  ).join("");

const ROUTES: Record<string, RequestListener> = {
  ...Object.fromEntries(NODES.map((nodes) => [`/nodes${nodes}`, html(pageOf(WIDGETS + list(nodes)))])),
  "/frame": html("<p>Inside a frame</p>"),
  "/frames": html(pageOf(`<iframe src=/frame></iframe>`.repeat(50))),
  "/ok": (_, response) => response.end("ok"),
  "/requests": html(
    pageOf(
      `<button id=go onclick="(async () => { for (let n = 0; n < 2000; n += 100) await Promise.all(Array.from({ length: 100 }, (_, at) => fetch('/ok?' + (n + at)).then((r) => r.text()))); this.append(' fetched') })()">Go</button>`,
    ),
  ),
  "/file": (_, response) => response.setHeader("content-disposition", "attachment; filename=big.bin").end(BIG_FILE),
};

type Step = [row: string, tool: string, args: Record<string, unknown>, expected?: string];

const toolSteps = (url: string, round: number, home: string): Step[] => [
  ["", "navigate", { url: new URL("/small", url).href }],
  ["navigate", "navigate", { url }, "Pilot book"],
  ["snapshot", "snapshot", {}, "Pilot book"],
  ["find", "find", { text: LAST_WORDS }, LAST_WORDS],
  ["click", "click", { target: "@Press" }, "Pressed 1 times"],
  ["type", "type", { target: "@Note", text: `note ${round}` }, `Noted: note ${round}`],
  ["press_key", "press_key", { key: "x" }, `note ${round}x`],
  ["check", "check", { target: "#box" }, "checked"],
  ["uncheck", "uncheck", { target: "#box" }, "checkbox"],
  ["select_option", "select_option", { target: "#sea", values: ["Baltic"] }, 'value="Baltic"'],
  [
    "fill_form",
    "fill_form",
    {
      fields: [
        { target: "#box", value: "true" },
        { target: "#sea", value: "North" },
      ],
    },
    'value="North"',
  ],
  ["hover", "hover", { target: "#from" }],
  ["drag", "drag", { startTarget: "#from", endTarget: "#to" }, "Drop+"],
  ["", "click", { target: "#ask" }, "Sure?"],
  ["handle_dialog", "handle_dialog", { accept: true }],
  ["wait_for", "wait_for", { text: LAST_WORDS }],
  ["take_screenshot", "take_screenshot", {}],
  ["scroll", "scroll", {}],
  ["get_images", "get_images", {}],
  ["console_messages", "console_messages", {}],
  ["network_requests", "network_requests", {}],
  ["tabs", "tabs", { action: "list" }],
  ["evaluate", "evaluate", { function: "() => document.title" }, "Pilot book"],
  ["file_upload", "file_upload", { target: "#file", paths: [join(home, "note.txt")] }, "note.txt"],
  ["pdf_save", "pdf_save", {}, "Saved"],
  ["resize", "resize", { width: 1_200, height: 700 }],
  ["", "navigate", { url: new URL("/small", url).href }],
  ["navigate_back", "navigate_back", {}, "Item 1"],
  ["close", "close", {}],
];

const loadSteps = (origin: string): Step[] => [
  ["open a page with 50 frames", "navigate", { url: `${origin}/frames` }, "Inside a frame"],
  ["click on it", "click", { target: "@Press" }, "Pressed 1 times"],
  ["", "navigate", { url: `${origin}/requests` }],
  ["a click that makes 2,000 requests", "click", { target: "#go" }, "fetched"],
  ["type 10,000 characters", "type", { target: "@Note", text: "ten chars ".repeat(1_000) }, "Noted"],
  ["download 100 MB", "navigate", { url: `${origin}/file` }, "downloaded"],
];

/** A target such as `@Press` stands for the ref of the page's own button or field. */
async function run(agent: Agent<Door>, steps: Step[], record: (row: string, ms: number) => void): Promise<void> {
  let refs: Record<string, string> = {};
  for (const [row, tool, args, expected = ""] of steps) {
    const given = { ...args, ...(typeof args.target === "string" && { target: refs[args.target] ?? args.target }) };
    const ms = await timed(() => agent.until([`browser_${tool}`, given], expected));
    if (row) record(row, ms);
    if (tool === "navigate" && expected !== "downloaded")
      refs = { "@Press": agent.ref("button", "Press"), "@Note": agent.ref("textbox", "Note") };
  }
}

class Samples {
  private readonly rows = new Map<string, number[][]>();

  add(row: string, column: number, value: number): void {
    const columns = this.rows.get(row) ?? [];
    columns[column] = [...(columns[column] ?? []), value];
    this.rows.set(row, columns);
  }

  print(head: string[]): void {
    console.log(
      `${table([head, ...[...this.rows].map(([row, columns]) => [row, ...columns.map((values) => figure(median(values)))])])}\n`,
    );
  }
}

/** The same client fetches from the same server, directly and through the real gate and proxy. */
async function guardCost(pages: Served, rounds: number): Promise<void> {
  const proxy = new GuardProxy(
    new Gate(await loadSettings({ allowLocal: true }), { approver: () => undefined, mask: String }),
    dialer(undefined),
  );
  const { port, username, password } = await proxy.listen();
  const headers = { "proxy-authorization": `Basic ${btoa(`${username}:${password}`)}` };
  const agent = new HttpAgent({ keepAlive: true });
  const samples = new Samples();
  for (let round = 0; round < rounds; round++) {
    for (const [column, via] of [pages.port, port].entries()) {
      const get = async (path: string): Promise<void> => {
        const [response] = await once(
          request({ host: "127.0.0.1", port: via, path: column ? pages.origin + path : path, headers, agent }).end(),
          "response",
        );
        await finished(response.resume());
      };
      const many = async (): Promise<void> => {
        for (let count = 0; count < 1_000; count++) await get("/ok");
      };
      samples.add("1,000 small requests, one after another", column, await timed(many));
      samples.add("100 MB", column, await timed(() => get("/file")));
    }
  }
  agent.destroy();
  proxy.close();
  samples.print(["The guard's cost, ms", "Direct", "Through the guard"]);
}

/** Clicks and types, with a navigation every fifty actions. */
async function soak(browser: string, origin: string): Promise<void> {
  const agent = await Agent.start(PORTHOLE, browser);
  const samples = new Samples();
  const marks = [500, 1_000, 2_000, 4_000];
  for (let action = 1; action <= 4_000; action++) {
    if (action % 50 === 1) await agent.until(PORTHOLE.open(`${origin}/small?${action}`), LAST_WORDS);
    else
      await agent.until(
        action % 2 ? PORTHOLE.click("button") : PORTHOLE.type("input", `note ${action}`),
        action % 2 ? "Pressed" : `note ${action}`,
      );
    if (!marks.includes(action)) continue;
    const { pid } = agent.connection;
    samples.add("server", marks.indexOf(action), megabytes(pid));
    samples.add("browser", marks.indexOf(action), megabytesBelow(pid));
  }
  await agent.stop();
  samples.print(["Memory (PSS) after so many actions, MB", ...marks.map(figure)]);
}

export async function scale(browser: string, rounds: number): Promise<void> {
  const pages = await servePages(ROUTES);
  const home = makeHome();
  writeFileSync(join(home, "note.txt"), "High water at noon.");
  const cleanUps: (() => unknown)[] = [];
  const [tools, loads] = [new Samples(), new Samples()];
  const head = ["Tool, ms"];
  try {
    const agents = await agentsAtDoors(browser, home, (end) => cleanUps.unshift(end));
    const columns = NODES.flatMap((nodes) =>
      Object.entries(agents).flatMap(([door, agent]) =>
        nodes === 10_000 && door !== "stdio" ? [] : { nodes, door, agent },
      ),
    );
    head.push(...columns.map(({ nodes, door }) => `${figure(nodes)}, ${door}`));
    for (let round = 0; round < rounds; round++) {
      for (const [column, { nodes, agent }] of columns.entries())
        await run(agent, toolSteps(`${pages.origin}/nodes${nodes}`, round, home), (row, ms) =>
          tools.add(row, column, ms),
        );
      await run(agents.stdio, loadSteps(pages.origin), (row, ms) => loads.add(row, 0, ms));
    }
  } finally {
    for (const end of cleanUps) await end();
  }
  tools.print(head);
  loads.print(["Load", "ms"]);
  await guardCost(pages, rounds);
  if (process.platform === "linux") await soak(browser, pages.origin);
  pages.close();
}
