import assert from "node:assert/strict";
import { execFile, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { CLI } from "../../demo/client.ts";
import { has, lacks, makeHome, redirect, refIn, startSite, tempFolder } from "../support/harness.ts";
import { FULL_BROWSER } from "../support/installed.ts";
import { completion, described, sizeOf, startEndpoint } from "../support/models.ts";
import { descendantsOf, isAlive, until } from "../support/processes.ts";

const linux = { skip: process.platform !== "linux" };
const [site, other] = [await startSite(), await startSite()];
after(() => [site, other].map((each) => each.close()));
Object.assign(site.routes, {
  "/": `<h1>Home</h1><p>Prose</p><input name=a aria-label=Name><input type=checkbox aria-label=Gift><input type=file onchange="this.files[0].text().then((text) => document.body.append(text))">
    <button onclick="this.textContent = prompt('Why?')">Ask</button><div style="height:3000px"></div>`,
  "/in": "<script>document.cookie = 'user=ada'</script>In",
  "/who": "<body><script>document.write('cookie: ' + (document.cookie || 'none'))</script>",
  "/hop": redirect(other.origin),
});
other.routes["/"] = "<h1>Other</h1>";

/** A user's shell, with a home and a working folder of its own. */
function shell(t, config?, home = makeHome(config)) {
  const cwd = tempFolder();
  const env = { ...process.env, PORTHOLE_HOME: home };
  const run = (args, { cli = CLI, ...more } = {}) =>
    new Promise((resolve) =>
      execFile(
        process.execPath,
        [cli, ...args],
        { cwd, ...more, env: { ...env, ...more.env } },
        (error, stdout, stderr) => resolve({ status: error?.code ?? 0, stdout, stderr }),
      ),
    );
  async function expect(status, args, more?) {
    const result = await run(args, more);
    assert.equal(result.status, status, `${args.join(" ")}: ${result.stdout}${result.stderr}`);
    return status === 0 ? result.stdout : result.stderr;
  }
  t.after(() => run(["sessions", "--close"]));
  const ok = (...args) => expect(0, args);
  return { home, cwd, env, run, expect, ok, sessions: async () => JSON.parse(await ok("sessions", "--json")).sessions };
}

async function processesOf(sh) {
  const [{ pid }] = await sh.sessions();
  const pids = [pid, ...descendantsOf(pid).map((each) => each.pid)];
  assert.ok(pids.length > 2);
  return pids;
}

test("a session lasts between commands, whose words become each tool's arguments", async (t) => {
  const { ok, expect } = shell(t);
  const page = await ok("open", site.origin);
  has(await ok("type", refIn(page, 'textbox "Name"'), "--", "--json"), 'value="--json"');
  has(await ok("fill-form", "[name=a]", "a=b c", refIn(page, "checkbox"), "true"), 'value="a=b c"', "checked");
  has(await ok("click", refIn(page, 'button "Ask"')), "prompt dialog", '"porthole dialog"');
  has(await ok("dialog", "accept", "42"), 'button "42"');
  has(await ok("resize", "800", "600"), "800x600");
  lacks(await ok("snapshot", "--interactive", "--max-tokens", "500"), "Prose");
  await ok("scroll", "down");
  await ok("scroll", refIn(page, "heading"));
  has(await ok("tabs", "new", `${site.origin}/in`), '"In"');
  has(await ok("tabs", "select", "0"), "Home");
  has(await ok("wait-for", "Home"), "is there");
  has(await ok("close"), "Closed");
  has(await expect(1, ["snapshot"]), 'No session "default"', "porthole open URL");
  has(await ok("close"), "No session");
});

test("a failure has its exit status, and with --json is JSON on stdout", async (t) => {
  const { ok, run, expect } = shell(t);
  const opened = JSON.parse(await ok("--json", "open", site.origin));
  assert.deepEqual([opened.ok, opened.files], [true, []]);
  for (const [status, error, ...args] of [
    [1, "target", "click", "#none"],
    [1, "refused", "evaluate", "() => 1"],
    [2, "argument", "click"],
    [2, "argument", "click", "h1", "h2"],
    [2, "argument", "click", "h1", "--force"],
    [2, "argument", "resize", "wide", "1"],
    [2, "argument", "fill-form", "h1"],
    [2, "argument", "screenshot", "/dev/stdout"],
    [2, "argument", "snapshot", "h1", "--target", "h2"],
    [2, "argument", "snapshot", "--session", "../x"],
  ]) {
    const result = await run([...args, "--json"]);
    const { ok: fine, error: code } = JSON.parse(result.stdout);
    assert.deepEqual([result.status, fine, code, result.stderr], [status, false, error, ""], args.join(" "));
  }
  has(await expect(2, ["clik"]), "click");
});

test("named sessions are apart, listed, and private to the user, also in a home with a long path", async (t) => {
  const home = join(makeHome(), "long".repeat(30));
  const { ok, expect, sessions } = shell(t, undefined, home);
  await ok("open", `${site.origin}/in`, "--session", "ada");
  has(await ok("--session=bob", "open", `${site.origin}/who`, "--mode", "plan"), "cookie: none");
  has(await expect(0, ["open", `${site.origin}/who`], { env: { PORTHOLE_SESSION: "ada" } }), "user=ada");
  assert.match(await ok("sessions"), /^ada .*\/who\nbob .* --mode plan .*\/who$/m);
  const modes = ["", "ada.sock"].map((name) => statSync(join(home, "sessions", name)).mode & 0o777);
  assert.deepEqual(modes, [0o700, 0o600]);
  await ok("close", "--session", "ada");
  assert.deepEqual(
    (await sessions()).map(({ name }) => name),
    ["bob"],
  );
  assert.deepEqual(readdirSync(join(home, "sessions")), ["bob.sock"]);
});

test("commands that race to begin a session share one gateway", async (t) => {
  const { ok, home } = shell(t);
  await Promise.all([1, 2, 3, 4, 5].map((tab) => ok("tabs", "new", `${site.origin}/in?${tab}`)));
  has(await ok("tabs", "list"), "in?1", "in?2", "in?3", "in?4", "in?5");
  assert.equal(readdirSync(join(home, "gateways")).length, 1);
});

test("a session is never served with other options, config or secrets than were asked for", async (t) => {
  const secrets = `secrets:\n  PIN: {env: PIN, origins: ["${site.origin}"]}\n`;
  const { ok, expect, home } = shell(t, secrets);
  await expect(0, ["open", site.origin, "--deny", "a.test", "--deny", "b.test"], { env: { PIN: "first-pin" } });
  await ok("snapshot", "--deny", "b.test", "--deny", "a.test");
  site.requests.length = 0;
  has(await expect(2, ["open", site.origin, "--mode", "plan"]), "--deny a.test --deny b.test", "porthole close");
  has(await expect(2, ["open", site.origin], { env: { PIN: "other-pin" } }), "secret");
  has(await expect(2, ["open", site.origin], { env: { CHROME_PATH: "/no/chrome" } }), "CHROME_PATH");
  writeFileSync(join(home, "config.yaml"), `${secrets}permissions: {deny: ["Browser(${site.origin})"]}`);
  has(await expect(2, ["open", site.origin]), "config.yaml");
  await ok("restart");
  has(await expect(1, ["open", site.origin]), "denied by");
  assert.deepEqual(site.requests, []);
  writeFileSync(join(home, "config.yaml"), "nonsense: 1");
  has(await expect(2, ["snapshot"]), "unknown key");
  has(await ok("close"), "Closed");
});

test("a session takes up a new allow rule and a typed loopback address, and stops if the rule goes", async (t) => {
  const { ok, expect, home } = shell(t);
  await ok("open", site.origin);
  await expect(1, ["open", `${site.origin}/hop`]);
  writeFileSync(join(home, "config.yaml"), `permissions: {allow: ["Browser(${other.origin})"]}`);
  has(await ok("open", `${site.origin}/hop`), "Other");
  has(await ok("open", `localhost:${site.port}`), "Home");
  rmSync(join(home, "config.yaml"));
  await expect(2, ["snapshot"]);
  await ok("restart");
  await expect(1, ["open", `${site.origin}/hop`]);
});

test("a first command that fails leaves no session, so that other options can follow", async (t) => {
  const { ok, expect, sessions } = shell(t);
  await expect(1, ["open", `${site.origin}/hop`]);
  assert.deepEqual(await sessions(), []);
  has(await ok("open", `${site.origin}/hop`, "--allow-local"), "Other");
});

test("another version's session is refused, and can be closed", async (t) => {
  const { ok, expect } = shell(t);
  const copy = tempFolder();
  cpSync(dirname(CLI), copy, { recursive: true });
  const cli = join(copy, "cli.js");
  writeFileSync(cli, readFileSync(cli, "utf8").replaceAll(/\d+\.\d+\.\d+\+[\da-f]{8}/g, "9.9.9"));
  await ok("open", site.origin);
  has(await expect(2, ["snapshot"], { cli }), "this command is 9.9.9");
  has(await expect(0, ["close"], { cli }), "Closed");
});

test("file names begin in the folder of each command", async (t) => {
  const { ok, expect, cwd, home } = shell(t);
  await ok("open", site.origin, "--caps", "upload");
  const below = join(cwd, "below");
  mkdirSync(below);
  writeFileSync(join(below, "note.txt"), "cargo list");
  await expect(0, ["screenshot", "../whole.png", "--full-page"], { cwd: below });
  assert.ok(sizeOf(readFileSync(join(cwd, "whole.png")))[1] > 3000);
  await ok("snapshot", "--filename", "out/page.txt");
  has(readFileSync(join(cwd, "out/page.txt"), "utf8"), "Home");
  await expect(0, ["upload", "note.txt", "--target", "[type=file]"], { cwd: below });
  await ok("wait", "cargo list");
  await expect(1, ["upload", "../whole.png", "--target", "[type=file]"], { cwd: below });
  const { files } = JSON.parse(await ok("screenshot", "--full-page", "--json"));
  assert.deepEqual([...new Set(files.map(dirname))], [join(home, "output")]);
  assert.deepEqual(sizeOf(readFileSync(files[0])), [1280, 1568]);
});

test("view-image asks about a screenshot by the name that it was given", async (t) => {
  const { origin } = await startEndpoint(t, {
    "/v1/chat/completions": (body) => completion({ content: described(body) }),
  });
  const { ok, expect } = shell(t, `vision_model: {url: "${origin}/v1", name: eyes}`);
  await ok("open", site.origin);
  await ok("screenshot", "wide.png");
  await ok("resize", "400", "300");
  await ok("screenshot");
  has(await ok("view-image", "What?"), "400x300");
  has(await ok("view-image", "What?", "wide.png"), "1280x720");
  await expect(1, ["view-image", "What?", "other.png"]);
});

test("a profile keeps its logins from one session to the next", { skip: !FULL_BROWSER }, async (t) => {
  site.routes["/stay"] = "<script>document.cookie = 'user=ada; max-age=999'</script>In";
  const { ok } = shell(t);
  await ok("open", `${site.origin}/stay`, "--profile", "work");
  await ok("close");
  has(await ok("open", `${site.origin}/who`, "--profile", "work"), "user=ada");
});

test("screenshot --open hands the file to the system's opener, and says if there is none", linux, async (t) => {
  const { ok, expect, cwd } = shell(t);
  writeFileSync(join(cwd, "xdg-open"), `#!/bin/sh\nprintf %s "$1" > "${cwd}/opened"`, { mode: 0o755 });
  await ok("open", site.origin);
  await expect(0, ["screenshot", "a $(b).png", "--open"], { env: { PATH: cwd } });
  await until(
    () => existsSync(join(cwd, "opened")) && readFileSync(join(cwd, "opened"), "utf8") === join(cwd, "a $(b).png"),
  );
  has(await expect(1, ["screenshot", "--open"], { env: { PATH: tempFolder() } }), "No program");
});

test("Ctrl-C cancels the call, and the session goes on", async (t) => {
  const { ok, env, sessions } = shell(t);
  await ok("open", site.origin);
  const waiting = spawn(process.execPath, [CLI, "wait", "Never", "--time", "55"], { env });
  await until(async () => (await sessions())[0].running === 1);
  waiting.kill("SIGINT");
  assert.deepEqual(await once(waiting, "exit"), [null, "SIGINT"]);
  await until(async () => (await sessions())[0].running === 0);
  has(await ok("snapshot"), "Home");
});

test("a question goes to the terminal of the command that caused it, where Ctrl-C grants nothing", {
  skip: linux.skip || !!spawnSync("script", ["-V"]).error,
}, async (t) => {
  const { ok, env } = shell(t);
  await ok("open", site.origin);
  async function atTerminal(keys) {
    const terminal = spawn("script", ["-qec", `'${process.execPath}' '${CLI}' open ${site.origin}/hop`, "/dev/null"], {
      env,
    });
    let shown = "";
    terminal.stdout.on("data", (chunk) => {
      shown += chunk;
      if (String(chunk).includes("Choose")) terminal.stdin.write(keys);
    });
    return [(await once(terminal, "close"))[0], shown];
  }
  other.requests.length = 0;
  assert.equal((await atTerminal("\x03"))[0], 130);
  assert.deepEqual(other.requests, []);
  const [status, shown] = await atTerminal("2\n");
  assert.equal(status, 0);
  has(shown, "Always allow", '"Other"');
  has(await ok("snapshot"), "Other");
});

for (const [cause, end] of [
  ["being idle", () => {}],
  ["SIGTERM", (_, pid) => process.kill(pid)],
  ["SIGKILL", (_, pid) => process.kill(pid, "SIGKILL")],
  ["the loss of its home", (home) => rmSync(home, { recursive: true })],
]) {
  test(`a gateway that ends by ${cause} leaves no browser, and the next command starts another`, linux, async (t) => {
    const sh = shell(t, cause === "being idle" ? "shell: {idle_seconds: 5}" : undefined);
    await sh.ok("open", site.origin);
    const pids = await processesOf(sh);
    end(sh.home, pids[0]);
    await until(() => !pids.some(isAlive));
    has(await sh.ok("open", site.origin), "Home");
  });
}

test("help and the skill file name only commands that exist, and the skill file names them all", async (t) => {
  const { ok } = shell(t);
  const help = await ok("--help");
  const browsing = [
    ...help
      .split("\n\n")
      .find((part) => part.startsWith("Browsing"))
      .matchAll(/^ {2}(\S+)/gm),
  ].map(([, name]) => name);
  assert.equal(browsing.length, 27);
  const skill = await ok("skill");
  for (const name of browsing) assert.match(skill, new RegExp(`(porthole |\`)${name}\\b`));
  for (const [, name] of `${help}${skill}`.matchAll(/porthole ([a-z-]+)/g)) has(help, `\n  ${name}`);
  has(await ok("click", "--help"), "<target>", "--double-click", "left, right, middle");
  has(await ok("help", "open"), "--allow-local");
});

test("mcp-config prints what starts this Porthole, with its options as they were given", linux, async (t) => {
  const { ok, expect, home, cwd } = shell(t);
  const server = {
    command: process.execPath,
    args: [CLI, "mcp", "--allow", "a.test/it's*"],
    env: { PORTHOLE_HOME: home },
  };
  const print = (host) => ok("mcp-config", host, "--allow", "a.test/it's*");
  assert.deepEqual(JSON.parse(await print("cursor")), { mcpServers: { porthole: server } });
  assert.deepEqual(JSON.parse(await print("vscode")).servers.porthole, { type: "stdio", ...server });
  writeFileSync(join(cwd, "claude"), '#!/bin/sh\nprintf "%s\\n" "$@"', { mode: 0o755 });
  const { stdout } = spawnSync("/bin/sh", ["-c", await print("claude-code")], { env: { PATH: cwd }, encoding: "utf8" });
  assert.deepEqual(stdout.trim().split("\n").slice(-6), ["--", server.command, ...server.args]);
  await expect(2, ["mcp-config", "--allow", "ftp://a"]);
});
