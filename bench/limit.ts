/**
 * The least that a Node program can do: bare CDP to the sandboxed browser, with no library, guard or refs. It answers
 * with a page's plain text. It shows how much room is left in a row.
 */
import { spawn } from "node:child_process";
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import { defaultSettings } from "../src/config/settings.ts";
import { type CdpSession, Connection } from "../src/engine/chromium/connection.ts";
import { switchesFor } from "../src/engine/chromium/switches.ts";
import { browserUser } from "../src/install/run-folder.ts";

const home = mkdtempSync(join(tmpdir(), "bench-limit-"));
chmodSync(home, 0o777);
const settings = defaultSettings(home);
const switches = switchesFor(settings, home, undefined).filter((each) => !each.startsWith("--proxy"));
const browser = spawn(process.argv[2] ?? "", switches, {
  ...browserUser,
  env: { HOME: home },
  stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
});
const { root } = new Connection(browser.stdio[3] as Writable, browser.stdio[4] as Readable);

async function openTab(): Promise<CdpSession> {
  const { targetId } = await root.send("Target.createTarget", { url: "about:blank" });
  const tab = root.child((await root.send("Target.attachToTarget", { targetId, flatten: true })).sessionId);
  tab.post("Emulation.setDeviceMetricsOverride", { ...settings.viewport, deviceScaleFactor: 1, mobile: false });
  await tab.send("Page.enable");
  return tab;
}

const opened = openTab();

/** With a URL, opens it and gives its text. With none, gives a screenshot. */
async function answer(url: string | undefined): Promise<object> {
  const tab = await opened;
  if (!url) {
    const { data } = await tab.send("Page.captureScreenshot", { optimizeForSpeed: true });
    return { type: "image", mimeType: "image/png", data };
  }
  const parsed = new Promise((resolve) => tab.on("Page.domContentEventFired", resolve));
  await Promise.all([tab.send("Page.navigate", { url }), parsed]);
  const { result } = await tab.send("Runtime.evaluate", { expression: "document.body.innerText" });
  return { type: "text", text: result.value };
}

browser.once("exit", () => rmSync(home, { recursive: true, maxRetries: 10 }));
createInterface({ input: process.stdin })
  .once("close", () => root.post("Browser.close"))
  .on("line", async (line) => {
    const { id, method, params } = JSON.parse(line);
    if (id === undefined) return;
    const result =
      method === "initialize"
        ? { ...params, capabilities: { tools: {} }, serverInfo: { name: "limit", version: "1" } }
        : { content: [await answer(params.arguments.url)] };
    process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", id, result })}\n`);
  });
