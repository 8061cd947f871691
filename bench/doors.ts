/** An agent at each of Porthole's four doors, with every tool switched on. */
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { CLI, connect, connectOver, type Reply } from "../demo/client.ts";
import { kebab } from "../src/cli/options.ts";
import { ALL_TOOLS, argumentsOf, commandOf } from "../src/tools/catalog.ts";
import { startNode } from "../test/support/node.ts";
import { Agent, type Door, PORTHOLE } from "./contenders.ts";

const reply = (text: string, isError: boolean): Reply => ({ text, isError, image: undefined, images: [] });

/** Required arguments go in order, and the others behind their flags. */
function wordsFor(name: string, args: Record<string, unknown>): string[] {
  const tool = ALL_TOOLS.find((each) => each.name === name);
  if (!tool) throw new Error(`There is no tool ${name}.`);
  const words = argumentsOf(tool).flatMap(({ name: key, required }) => {
    const values = [args[key] ?? []].flat().flatMap((each) => (typeof each === "object" ? Object.values(each) : each));
    return values.flatMap((value) => [...(required ? [] : [`--${kebab(key)}`]), String(value)]);
  });
  return [commandOf(tool), ...words];
}

function shell(home: string): Door {
  const call: Door["call"] = async (name, args = {}) => {
    const words = [CLI, ...wordsFor(name, args), ...(name === "browser_navigate" ? ["--allow-local"] : [])];
    const env = { PATH: process.env.PATH, PORTHOLE_HOME: home };
    return reply((await promisify(execFile)(process.execPath, words, { cwd: home, env })).stdout, false);
  };
  return { call, client: { close: () => call("browser_close") } };
}

async function library(home: string): Promise<Door> {
  const { launch }: typeof import("../src/index.ts") = await import(new URL("../dist/index.mjs", import.meta.url).href);
  const browser = await launch({ home, allowLocal: true });
  const session = await browser.newSession();
  const call: Door["call"] = async (name, args) => {
    const { text, error } = await session.callTool(name, args);
    return reply(text, !!error);
  };
  return { call, client: browser };
}

/** `home` is theirs, and holds the files that they may upload. `after` is given what ends each. */
export async function agentsAtDoors(
  browser: string,
  home: string,
  after: (end: () => unknown) => void,
): Promise<Record<"stdio" | "HTTP" | "library" | "shell", Agent<Door>>> {
  const settings = { browser_path: browser, capabilities: ["evaluate", "upload", "pdf"], upload_dirs: [home] };
  writeFileSync(join(home, "config.yaml"), JSON.stringify({ browser: settings }));
  const node = await startNode({ after }, ["--allow-local", "--share", "files"], { home });
  const at = (door: Door): Agent<Door> => {
    const agent = new Agent(PORTHOLE, door);
    after(() => agent.stop());
    return agent;
  };
  return {
    stdio: at(await connect(PORTHOLE.launch(browser, home))),
    HTTP: at(await connectOver(node.url)),
    library: at(await library(home)),
    shell: at(shell(home)),
  };
}
