import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before } from "node:test";
import { CLI, connect, refIn } from "../../demo/client.ts";
import { serve } from "../../demo/serve.ts";

export { refIn };

/** test/firefox runs the hard pages and the leak suite again with this set. */
export const ON_FIREFOX = process.env.PORTHOLE_TEST_ENGINE === "firefox";

/** Options for a test that Firefox cannot pass. docs/engines.md lists each. */
export const notOnFirefox = (reason) => ({ skip: ON_FIREFOX && reason });

const folders = [];
process.on("exit", () => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});

export function tempFolder() {
  folders.push(mkdtempSync(join(tmpdir(), "porthole-test-")));
  return folders.at(-1);
}

export function makeHome(config?) {
  const home = tempFolder();
  if (config !== undefined) writeFileSync(join(home, "config.yaml"), config);
  return home;
}

/** A server whose routes a test sets: each is HTML, or a handler. */
export async function startSite(host = "127.0.0.1", make = createServer) {
  const site = { routes: {}, requests: [], connections: 0 };
  const server = make((request, response) => {
    site.requests.push(`${request.method} ${request.url}`);
    const route = site.routes[request.url.split("?")[0]];
    if (typeof route === "function") return route(request, response);
    response.writeHead(route === undefined ? 404 : 200, { "content-type": "text/html; charset=utf-8" });
    response.end(`<!doctype html>${route ?? "Not found"}`);
  });
  server.on("connection", () => site.connections++);
  return Object.assign(site, { server }, await serve(server, host));
}

/** A route that answers late, as a slow server does. */
export const slow =
  (ms, body, type = "text/html") =>
  (_, response) =>
    setTimeout(() => response.setHeader("content-type", type).end(body), ms).unref();
export const never = () => {};
export const redirect =
  (location, status = 302) =>
  (_, response) =>
    response.writeHead(status, { location }).end();
export const script = (source) => (_, response) => response.setHeader("content-type", "text/javascript").end(source);

/** Calls that have to succeed, or to fail. Tools are named without `browser_`. */
export function withExpectations(call) {
  const expecting = (isError) => async (tool, args) => {
    const reply = await call(`browser_${tool}`, args);
    assert.equal(reply.isError, isError, `${tool} ${isError ? "should have failed" : "failed"}: ${reply.text}`);
    assert.doesNotMatch(reply.text, /failed unexpectedly/);
    return reply.text;
  };
  return { ok: expecting(false), fails: expecting(true) };
}

/** Porthole's MCP server with a real client. */
export async function startPorthole(flags = [], { config, home = makeHome(config), env, ...launch } = {}) {
  const connection = await connect({
    command: process.execPath,
    args: [CLI, "mcp", ...(ON_FIREFOX ? ["--engine", "firefox"] : []), ...flags],
    env: { PORTHOLE_HOME: home, ...env },
    ...launch,
  });
  return { ...connection, ...withExpectations(connection.call), home, close: () => connection.client.close() };
}

/** One Porthole and one site for all the tests of a file. `other` is the same site under another name. */
export function useBrowser(flags = [], options = {}) {
  const browser = {};
  let pages = 0;
  before(async () => {
    const site = await startSite();
    Object.assign(browser, await startPorthole(["--allow-local", ...flags], options), {
      site,
      other: `http://localhost:${site.port}`,
      open(html, routes = {}) {
        const path = `/page${++pages}`;
        site.requests.length = 0;
        Object.assign(site.routes, routes, { [path]: html });
        return browser.ok("navigate", { url: site.origin + path });
      },
      click: (target, more) => browser.ok("click", { target, ...more }),
      /** `outcome` is "ok" or "fails", and `values` go by their fields' ids. */
      fill: (outcome, values) =>
        browser[outcome]("fill_form", {
          fields: Object.entries(values).map(([id, value]) => ({ target: `#${id}`, value })),
        }),
      type: (target, text, more) => browser.ok("type", { target, text, ...more }),
    });
  });
  after(async () => {
    await browser.close();
    browser.site.close();
  });
  return browser;
}

export function has(text, ...parts) {
  for (const part of parts) assert.ok(text.includes(part), `expected ${part} in:\n${text.slice(0, 4000)}`);
}

export function lacks(text, ...parts) {
  for (const part of parts) assert.ok(!text.includes(part), `did not expect ${part} in:\n${text.slice(0, 4000)}`);
}

/** A place for a test page to say what happened: `say("clicked")`. */
export const OUT = `<p id=out></p><script>function say(text) { document.getElementById("out").textContent = text }</script>`;

/** A client whose user gives these decisions in turn. */
export function deciding(decisions, more = {}) {
  const questions = [];
  const prepare = (client) =>
    client.setRequestHandler("elicitation/create", ({ params }) => {
      questions.push(params);
      const decision = decisions.shift();
      return decision ? { action: "accept", content: { decision } } : { action: "decline" };
    });
  return { questions, launch: { prepare, options: { capabilities: { elicitation: {} }, ...more } } };
}

/** A route that tells the test when the page has reached it. */
export function signal(handler = never) {
  let reached;
  const promise = new Promise((resolve) => (reached = resolve));
  return Object.assign((request, response) => reached(handler(request, response)), { reached: promise });
}
