import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { after, test } from "node:test";
import { aiSdkTools, launch, PortholeError } from "../../dist/index.mjs";
import { ALL_TOOLS, methodOf } from "../../src/tools/catalog.ts";
import { has, lacks, makeHome, never, refIn, signal, startSite, tempFolder } from "../support/harness.ts";
import { sizeOf } from "../support/models.ts";
import { descendantsOf, isAlive, until } from "../support/processes.ts";

const fromExamples = createRequire(new URL("../../examples/", import.meta.url));
const site = await startSite();
Object.assign(site.routes, {
  "/": "<input aria-label=Name><button onclick=\"this.textContent='Hi ' + document.querySelector('input').value\">Go</button>",
  "/in": "<script>document.cookie = 'user=ada'</script>In",
  "/who": "<body><script>document.write('cookie: ' + (document.cookie || 'none'))</script>",
  "/file": '<input type=file onchange="this.files[0].text().then((text) => document.body.append(text))">',
});
const browser = await launch({ home: makeHome(), allowLocal: true });
after(() => Promise.all([browser.close(), site.close()]));
const failsWith =
  (code, pattern = /./) =>
  (error) =>
    error instanceof PortholeError && error.code === code && pattern.test(error.message);

test("importing the library starts nothing, and touches neither the home nor the process", () => {
  const home = tempFolder();
  const script = `
    const state = () => JSON.stringify([process.eventNames().map((name) => [String(name), process.listenerCount(name)]), process.env]);
    const before = state();
    await import(${JSON.stringify(new URL("../../dist/index.mjs", import.meta.url).href)});
    const running = process.getActiveResourcesInfo().filter((kind) => !kind.endsWith("Req"));
    console.log(state() === before, running.length);`;
  const env = { ...process.env, PORTHOLE_HOME: home };
  assert.equal(
    execFileSync(process.execPath, ["--input-type=module", "-e", script], { env, encoding: "utf8" }),
    "true 0\n",
  );
  assert.deepEqual(readdirSync(home), []);
});

test("every tool is a method, which answers or throws a typed error", async () => {
  await using session = await browser.newSession();
  for (const tool of ALL_TOOLS) assert.equal(typeof session[methodOf(tool)], "function", tool.name);
  const { text } = await session.navigate({ url: site.origin });
  await session.type({ target: refIn(text, "textbox"), text: "Ada" });
  has((await session.click({ target: refIn(text, "button") })).text, "Hi Ada");
  await assert.rejects(session.click({ target: "#none" }), failsWith("target"));
  await assert.rejects(session.click({}), failsWith("argument", /target is required/));
  await assert.rejects(session.evaluate({ function: "() => 1" }), failsWith("refused"));
  assert.equal((await session.callTool("browser_click", { target: "#none" })).error, "target");
});

test("sessions share no cookies, and one outlives another", async () => {
  const [first, second] = await Promise.all([browser.newSession(), browser.newSession()]);
  await first.navigate({ url: `${site.origin}/in` });
  has((await first.navigate({ url: `${site.origin}/who` })).text, "user=ada");
  await first.close();
  has((await second.navigate({ url: `${site.origin}/who` })).text, "cookie: none");
  await assert.rejects(first.navigate({ url: site.origin }), failsWith("cancelled", /closed/));
  await second.close();
});

test("a signal cancels a call, and the session goes on", async () => {
  await using session = await browser.newSession();
  site.routes["/stuck"] = signal(never);
  const abort = new AbortController();
  const stuck = session.navigate({ url: `${site.origin}/stuck` }, { signal: abort.signal });
  await site.routes["/stuck"].reached;
  abort.abort();
  await assert.rejects(stuck, failsWith("cancelled"));
  has((await session.navigate({ url: site.origin })).text, '"Go"');
});

test("a private page opens only if approve says so", async () => {
  await using guarded = await launch({ home: makeHome() });
  const questions = [];
  const open = async (approve) => (await guarded.newSession({ approve })).navigate({ url: site.origin });
  const broken = () => {
    throw new Error("no dialog");
  };
  for (const approve of [undefined, () => false, () => "yes", broken])
    await assert.rejects(open(approve), failsWith("refused"));
  has((await open((question) => questions.push(question) > 0)).text, '"Go"');
  has(questions[0].message, site.origin);
  assert.deepEqual(questions[0].choices, ["once", "always", "local", "deny"]);
});

test("the config's rules hold, and options add files and capabilities", async () => {
  const folder = tempFolder();
  writeFileSync(join(folder, "note.txt"), "cargo list");
  const home = makeHome(`permissions:\n  deny: ["Browser(${site.origin}/who)"]`);
  await using own = await launch({
    home,
    allow: [site.origin],
    caps: ["upload"],
    uploadDirs: [folder],
    outputDir: folder,
  });
  const session = await own.newSession();
  await assert.rejects(session.navigate({ url: `${site.origin}/who` }), failsWith("refused"));
  await session.navigate({ url: `${site.origin}/file` });
  await session.fileUpload({ target: "input", paths: ["note.txt"] });
  await session.waitFor({ text: "cargo list" });
  assert.deepEqual((await session.snapshot({ filename: "page.txt" })).files, [join(folder, "page.txt")]);
  await assert.rejects(session.snapshot({ filename: "../page.txt" }), failsWith("argument"));
});

test("a mistyped option is an error", async () => {
  for (const options of [{ denny: ["a.test"] }, { mode: "Plan" }, { deny: "a.test" }, { allow: ["ftp://a"] }])
    await assert.rejects(launch({ home: makeHome(), ...options }), failsWith("config"));
  await assert.rejects(browser.newSession({ deny: ["a.test"] }), failsWith("config", /deny/));
});

test("leaving an await using block ends the browser", { skip: process.platform !== "linux" }, async () => {
  const before = new Set(descendantsOf(process.pid).map(({ pid }) => pid));
  let started;
  {
    await using own = await launch({ home: makeHome(), allowLocal: true });
    await (await own.newSession()).navigate({ url: site.origin });
    const [root] = descendantsOf(process.pid).filter(({ pid, parent }) => parent === process.pid && !before.has(pid));
    started = [root, ...descendantsOf(root.pid)];
  }
  await until(() => !started.some(({ pid }) => isAlive(pid)));
});

test("the AI SDK runs the tools, and its model and the host both get the screenshot", async () => {
  const { generateText, stepCountIs } = fromExamples("ai");
  const { MockLanguageModelV3 } = fromExamples("ai/test");
  const steps = [
    ["browser_navigate", { url: site.origin }],
    ["browser_click", {}],
    ["browser_take_screenshot", {}],
  ];
  const model = new MockLanguageModelV3({
    async doGenerate() {
      const [toolName, input] = steps.shift() ?? [];
      return {
        content: [
          toolName
            ? { type: "tool-call", toolCallId: toolName, toolName, input: JSON.stringify(input) }
            : { type: "text", text: "Done" },
        ],
        finishReason: { unified: toolName ? "tool-calls" : "stop" },
        usage: { inputTokens: {}, outputTokens: {} },
        warnings: [],
      };
    },
  });
  const pictures = [];
  await using session = await browser.newSession({ onImage: (picture) => pictures.push(picture) });
  const { text } = await generateText({
    model,
    tools: await aiSdkTools(session),
    stopWhen: stepCountIs(9),
    prompt: "Go",
  });
  assert.equal(text, "Done");
  const { tools, prompt } = model.doGenerateCalls.at(-1);
  assert.equal(tools.length, 23);
  lacks(JSON.stringify(tools), "$schema", "anyOf");
  const [page, click, shot] = prompt.filter(({ role }) => role === "tool").map(({ content }) => content[0].output);
  has(page.value, 'button "Go"');
  assert.equal(click.type, "error-text");
  assert.deepEqual([shot.value[1].type, shot.value[1].data], ["image-data", pictures[0].data]);
  assert.deepEqual(sizeOf(pictures[0].data), [1280, 720]);
});
