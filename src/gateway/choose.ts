/** Decides which backend serves the tools, and starts it. */
import { setImmediate } from "node:timers/promises";
import { textResult } from "../base/result.ts";
import type { Settings, Toolset } from "../config/settings.ts";
import { findOnPath } from "../install/find.ts";
import type { Backend } from "./backend.ts";
import { LocalBrowser } from "./local-browser.ts";
import { SightedBackend } from "./sighted.ts";

export const USE_LOCAL = "porthole mcp --toolset local";
const FALLBACK =
  "browser.backend is mcp, but bunx is not on PATH, so Porthole's own backend is used. To get bunx: npm install --global bun";

/** The toolset that is in effect. Tools share their names, so a remote toolset replaces the local one. */
export function toolsetOf({ toolsets, managed }: Settings): Toolset | undefined {
  const candidates: Toolset[] = managed?.enabled ? ["mcp-browser", "browser", "local"] : ["local"];
  return candidates.find((each) => toolsets.includes(each));
}

const NO_BACKEND: Backend = {
  listTools: async () => [],
  callTool: async () =>
    textResult(
      `No browser is connected. The user can run "porthole connect", or browse on this machine with "${USE_LOCAL}".`,
      "refused",
    ),
  close: async () => undefined,
};

/** Gives the browser that several sessions use, and that outlives each. Unset: the backend has its own. */
type Shared = (() => LocalBrowser) | undefined;

/** The browser is the slowest part, so it is launched before the rest of the code is even loaded. */
async function startNative(settings: Settings, shared: Shared): Promise<Backend> {
  const browser = shared?.() ?? new LocalBrowser(settings);
  await setImmediate(); // The launch takes a few turns of the microtask queue, and loading would come between them.
  const { NativeBackend } = await import("./native.ts");
  const backend = new NativeBackend(settings, browser.openContext, shared ? undefined : () => browser.close());
  if (browser.warmsUp) backend.warmUp();
  await setImmediate(); // The browser gets its first orders, and works on them while this process goes on.
  return backend;
}

export interface Chosen {
  backend: Backend;
  /** Something that the user has to be told. */
  notice?: string;
}

export async function startBackend(settings: Settings, shared?: Shared): Promise<Chosen> {
  const toolset = toolsetOf(settings);
  if (!toolset) return { backend: NO_BACKEND };
  const { backend, notice } = await startToolset(settings, toolset, shared);
  return { backend: new SightedBackend(backend, settings), notice };
}

async function startToolset(settings: Settings, toolset: Toolset, shared: Shared): Promise<Chosen> {
  if (settings.managed && toolset !== "local") {
    const { managedBackend } = await import("./remote/managed.ts");
    return { backend: managedBackend(settings, settings.managed, toolset === "mcp-browser") };
  }
  if (settings.backend === "native") return { backend: await startNative(settings, shared) };
  const bunx = findOnPath("bunx");
  if (!bunx) return { backend: await startNative(settings, shared), notice: FALLBACK };
  return { backend: (await import("./remote/playwright.ts")).playwrightBackend(settings, bunx) };
}
