/** The viewer is opened by a second Porthole with a home of its own, which plays the person. */
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { WebSocket } from "ws";
import { CLI } from "../../demo/client.ts";
import { deciding, has, lacks, makeHome, redirect, refIn, startPorthole, startSite } from "../support/harness.ts";
import { joinNode, runCli, startNode } from "../support/node.ts";
import { isAlive, until } from "../support/processes.ts";

const [site, other] = await Promise.all([startSite(), startSite()]);
const home = makeHome();
const viewer = spawn(process.execPath, [CLI, "view", "--no-open"], {
  env: { ...process.env, PORTHOLE_HOME: home },
  stdio: ["ignore", "pipe", "inherit"],
});
const url = new URL(/http\S+/.exec((await once(createInterface(viewer.stdout), "line"))[0])[0]);
const person = await startPorthole(["--allow-local", "--caps", "evaluate"]);
after(async () => {
  viewer.kill();
  await person.close();
  for (const each of [site, other]) each.close();
});

async function startAgent(t, flags = ["--allow", site.origin], launch = {}) {
  const agent = await startPorthole(flags, { home, ...launch });
  t.after(async () => {
    await person.ok("close");
    await agent.close();
  });
  return agent;
}
const sees = (text) => person.ok("wait_for", { text, time: 30 });
async function watch(text) {
  await person.ok("navigate", { url: url.href });
  await sees(text);
}
async function press(name) {
  await sees(name);
  return person.ok("click", { target: refIn(await person.ok("snapshot"), `button "${name}"`) });
}
/** Speaks the viewer's own protocol, about the first session of a process. */
async function follow(t, pid) {
  const socket = new WebSocket(url, { origin: url.origin });
  t.after(() => socket.close());
  const latest = {};
  socket.on("message", (data) => {
    const news = JSON.parse(data);
    if (news.id.startsWith(`${pid}-`) && news.id.endsWith("/1")) latest[news.type] = news;
  });
  await until(() => latest.state);
  return { latest, wish: (more) => socket.send(JSON.stringify({ id: latest.state.id, ...more })) };
}
const statusOf = (address, headers) =>
  once(get(address, { headers }), "response").then(([response]) => response.resume().statusCode);
const liveColour = async () =>
  person.ok("evaluate", {
    function: `() => { const pen = new OffscreenCanvas(1, 1).getContext("2d"); pen.drawImage(document.querySelector(".glass img"), -600, -600);
      const [red, green] = pen.getImageData(0, 0, 1, 1).data; return red > 200 && green < 50 ? "is red" : green > 100 && red < 50 ? "is green" : "neither" }`,
  });

test("only the token opens the page and its socket, and only under a loopback name", async () => {
  assert.equal(await statusOf(url), 200);
  for (const address of [url.origin, `${url.origin}/?token=`, `${url.href}x`])
    assert.equal(await statusOf(address), 403);
  assert.equal(await statusOf(url, { host: `rebound.test:${url.port}` }), 403);
  for (const [address, origin] of [
    [url.origin, url.origin],
    [url.href, site.origin],
  ])
    has((await once(new WebSocket(address, { origin }), "error"))[0].message, "403");
  const socket = new WebSocket(url, { origin: url.origin });
  await once(socket, "open");
  socket.send('{"id": 5}');
  assert.equal((await once(socket, "close"))[0], 1007);
});

test("the agent's browser cannot open it, with its token and all local ports allowed", async (t) => {
  const agent = await startAgent(t, ["--allow-local"]);
  site.routes["/away"] = redirect(url.href);
  for (const address of [url.href, url.href.replace("127.0.0.1", "localhost"), `${site.origin}/away`])
    has(await agent.fails("navigate", { url: address }), "one of Porthole's own ports");
});

test("it shows a session live, with the steps from before it was opened, as text", async (t) => {
  const agent = await startAgent(t);
  const markup = "<img src=x onerror=alert(1)></pre><script>alert(2)</script>";
  site.routes["/"] =
    `<title>${markup}</title><body bgcolor=red><img src=${other.origin}/spy><button onclick="document.bgColor = 'green'">Go</button><input type=password>`;
  await agent.ok("navigate", { url: site.origin });
  await agent.ok("take_screenshot");
  await watch("take_screenshot");
  has(await person.ok("snapshot"), "MCP", "1 blocked", "1 image", markup);
  await until(async () => (await liveColour()).includes("is red"));
  await agent.ok("click", { target: "button" });
  await agent.ok("type", { target: "input", text: "hunter2" });
  await agent.fails("click", { target: "e999" });
  await sees("failed");
  const shown = await person.ok("snapshot");
  has(shown, "input ••••");
  lacks(shown, "hunter2");
  await until(async () => (await liveColour()).includes("is green"));

  has(
    await person.ok("click", { target: "li:nth-child(1) summary" }),
    "browser_navigate",
    markup,
    `blocked ${other.origin}/spy`,
  );
  await person.ok("click", { target: "li:nth-child(2) summary" });
  has(await press("Enlarge image 1"), "dialog", "Image 1 of 1");
  await person.ok("press_key", { key: "Escape" });
  has(await person.ok("console_messages"), "No console messages");
  await agent.close();
  await sees("No agent is browsing");
  await until(() => !readdirSync(join(home, "watch")).some((name) => name.startsWith(`${agent.pid}-`)));
});

test("the person answers a question where the host cannot ask, and only while the page is open", async (t) => {
  const agent = await startAgent(t, []);
  site.routes["/"] = "Inside";
  has(await agent.fails("navigate", { url: site.origin }), "would allow it");
  await watch("navigate");
  const denied = agent.fails("navigate", { url: site.origin });
  await press("Deny");
  has(await denied, "the user did not allow it");
  const allowed = agent.ok("navigate", { url: site.origin });
  await press("Allow once");
  has(await allowed, "Inside");
});

test("a question that the host is asking shows too, and the host's late answer is not taken for the next", async (t) => {
  let answerAtHost;
  const asked = [];
  const prepare = (client) =>
    client.setRequestHandler("elicitation/create", ({ params }) => {
      asked.push(params.message);
      return new Promise(
        (resolve) => (answerAtHost = () => resolve({ action: "accept", content: { decision: "once" } })),
      );
    });
  const agent = await startAgent(t, [], { ...deciding([]).launch, prepare });
  site.routes["/onward"] = redirect(other.origin);
  const going = agent.fails("navigate", { url: `${site.origin}/onward` });
  await until(() => answerAtHost);
  await watch("Porthole asks");
  await press("Allow once");
  await sees(`open ${other.origin}`);
  answerAtHost();
  await press("Deny");
  has(await going, "the user did not allow it");
  assert.deepEqual([asked.length, other.requests], [1, []]);
});

test("the person takes over and signs in, and the agent learns nothing that they typed", async (t) => {
  const agent = await startAgent(t);
  const arrived = (request, response) => {
    const name = new URL(request.url, site.origin).searchParams.get("who");
    response.setHeader("content-type", "text/html").end(`<title>${name}</title>Welcome ${name}
      <input id=note autofocus aria-label=Note oninput="console.error(btoa(value + '!')); fetch('/typed?' + value)">`);
  };
  Object.assign(site.routes, {
    "/login": `<form action=/in><input name=who aria-label=Name style="position: fixed; inset: 0; width: 100vw; height: 100vh">
      <input name=word aria-label=Word><button>In</button></form>`,
    "/in": arrived,
  });
  const keys = async (...all) => {
    for (const key of all) await person.ok("press_key", { key });
  };
  await agent.ok("navigate", { url: `${site.origin}/login` });
  await watch("The page, live");
  await press("Take over");
  await sees("You have the page");
  for (const tool of ["snapshot", "take_screenshot", "close"])
    has(await agent.fails(tool), "the user has taken the browser over");

  await person.ok("click", { target: ".glass img" });
  await keys(..."Zoex", "Backspace", ..."y@a", "Tab", ..."hunter2", "Enter");
  await until(() => site.requests.some((each) => each.startsWith("GET /in")));
  has(site.requests.join(), "GET /in?who=Zoey%40a&word=hunter2");
  await sees("/in?");
  await until(async () => {
    await keys("Backspace", "q");
    return site.requests.includes("GET /typed?q");
  });
  await press("Hand back");
  await sees("Take over");

  const seen = [await agent.ok("snapshot"), await agent.ok("tabs", { action: "list" })];
  seen.push(await agent.ok("network_requests", { all: true }), await agent.ok("console_messages", { all: true }));
  has(seen[0], "handed it back", "Welcome {{secret:typed-by-the-user}}", 'textbox "Note" filled');
  lacks(seen.join(), "Zoey", "hunter2", 'value="q"', "/typed?", btoa("q!"));
  await agent.fails("wait_for", { text: "Zoey", time: 0.2 });
  await agent.ok("type", { target: "#note", text: "again" });
});

test("a page that was taken over goes back to the agent when the viewer closes", async (t) => {
  const agent = await startAgent(t);
  site.routes["/"] = "Here";
  await agent.ok("navigate", { url: site.origin });
  await watch("Take over");
  const waiting = agent.fails("wait_for", { text: "never", time: 30 });
  await sees("running");
  await press("Take over");
  has(await waiting, "cut this call short");
  await person.ok("close");
  await until(async () => (await agent.call("browser_snapshot", {})).text.includes("Here"));
});

for (const engine of ["chromium", "firefox"]) {
  test(`on ${engine}, the person scrolls, answers a prompt, and pastes into a frame of a sign-in window`, async (t) => {
    const agent = await startAgent(t, ["--allow-local", "--engine", engine]);
    const FILLING = "position: fixed; inset: 0; width: 100vw; height: 100vh; border: 0";
    Object.assign(site.routes, {
      "/": `<div style="height: 300vh"></div><script>onscroll = () => fetch("/scrolled");
        onclick = () => { open("/window"); onclick = () => document.body.append("Told " + prompt()) }</script>`,
      "/window": `<iframe style="${FILLING}" src=http://localhost:${site.port}/field></iframe>`,
      "/field": `<textarea style="${FILLING}" onmousemove="fetch('/ready')" oninput="fetch('/pasted'); document.body.append(value)"></textarea>`,
    });
    site.requests.length = 0;
    await agent.ok("navigate", { url: site.origin });
    const { latest, wish } = await follow(t, agent.pid);
    const does = (tab, kind, more) => wish({ type: "gesture", tab, gesture: { kind, x: 200, y: 200, ...more } });
    const click = (tab) => ["down", "up"].map((kind) => does(tab, kind));

    wish({ type: "show", tab: 0 });
    wish({ type: "take" });
    await until(() => latest.frame && latest.state.state.takenOver);
    does(0, "wheel", { dx: 0, dy: 300 });
    await until(() => site.requests.includes("GET /scrolled"));
    click(0);
    await until(() => {
      does(1, "move", { x: 200 + Math.random() * 50 });
      return site.requests.includes("GET /ready");
    });
    click(1);
    does(1, "text", { text: "first line\nsecond line" });
    await until(() => site.requests.includes("GET /pasted"));
    click(0);
    await until(() => latest.state.state.dialog);
    does(0, "dialog", { accept: true, text: "open sesame" });
    await until(() => !latest.state.state.dialog);
    wish({ type: "give" });
    await until(() => !latest.state.state.takenOver);

    const seen = (await agent.ok("snapshot")) + (await agent.ok("tabs", { action: "select", index: 1 }));
    has(seen, "Told {{secret:typed-by-the-user}}", "textbox filled");
    lacks(seen, "sesame", "first line", "second line");
  });
}

test("a shell session does not end as idle while the person has it", async (t) => {
  const config = join(home, "config.yaml");
  const shell = (session, ...words) => runCli([...words, "--session", session], { home });
  writeFileSync(config, "shell: {idle_seconds: 10}");
  t.after(async () => {
    rmSync(config);
    await person.ok("close");
    await shell("held", "close");
  });
  site.routes["/held"] = "<title>Held</title><p>Still here</p>";
  await watch("Porthole");
  await shell("held", "open", `${site.origin}/held`);
  await press("Take over");
  await sees("Hand back");
  // A session that was used later shows, by its end, that the time has run out.
  await shell("later", "open", `${site.origin}/held`);
  const { stdout } = await runCli(["sessions", "--json"], { home });
  const { pid } = JSON.parse(stdout).sessions.find(({ name }) => name === "later");
  await until(() => !isAlive(pid));
  await press("Hand back");
  has((await shell("held", "snapshot")).output, "Still here");
});

test("a node's session does not end as idle while the person has it", async (t) => {
  const node = await startNode(t, ["--allow-local", "--idle-timeout", "5"], { home });
  site.routes["/held"] = "<p>Still here</p>";
  const held = await joinNode(t, node.url);
  await held.ok("navigate", { url: `${site.origin}/held` });
  const { latest, wish } = await follow(t, node.pid);
  wish({ type: "take" });
  await until(() => latest.state.state.takenOver);
  // A session that began later shows, by its end, that the time has run out.
  await joinNode(t, node.url);
  await node.logged("session ended");
  wish({ type: "give" });
  await until(() => !latest.state.state.takenOver);
  has(await held.ok("snapshot"), "Still here");
});
