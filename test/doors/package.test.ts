import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cpSync, existsSync, readdirSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { connect } from "../../demo/client.ts";
import { has, makeHome, refIn, startSite, tempFolder } from "../support/harness.ts";

const root = join(import.meta.dirname, "../..");
const site = await startSite();
site.routes["/"] = `<button onclick="this.textContent = 'Pressed'">Press</button>`;
after(site.close);

// As in a user's shell: npm's own variables would point back at the checkout.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_(package|lifecycle|config_local)|NODE_TEST)/i.test(name)),
);
env.PORTHOLE_HOME = makeHome();
const run = (cwd, command, ...args) =>
  promisify(execFile)(command, args, { cwd, env }).then(
    ({ stdout }) => stdout,
    ({ stdout, stderr }) => assert.fail(`${command} ${args.join(" ")}\n${stdout}${stderr}`),
  );

/** The project's files as they are now, with no build. Packing builds, which must not happen under the other tests. */
function copyOfSource() {
  const copy = tempFolder();
  for (const name of [
    "package.json",
    "package-lock.json",
    "tsconfig.json",
    ".gitignore",
    "README.md",
    "LICENSE",
    "src",
    "scripts",
    "demo",
    "skills",
    "docs",
  ])
    cpSync(join(root, name), join(copy, name), { recursive: true });
  return copy;
}

const CONSUMER = `
import { anthropicTools, launch, PortholeError, type Session, wantsBrowser } from "porthole";

await using browser = await launch({ allowLocal: true, approve: ({ message }) => message === "" });
const session: Session = await browser.newSession();
await session.navigate({ url: ${JSON.stringify(site.origin)} }, { signal: AbortSignal.timeout(60_000) });
console.log((await session.click({ target: "button", button: "left" })).text);
// @ts-expect-error There is no such mouse button.
await session.click({ target: "button", button: "fourth" }).catch((error) => console.log(error instanceof PortholeError && error.code));
console.log((await anthropicTools(session)).definitions.length, "tools", wantsBrowser("Take a screenshot of localhost:3000"));
`;

async function works(t, source) {
  const project = tempFolder();
  writeFileSync(join(project, "package.json"), '{ "type": "module", "private": true }');
  await run(project, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", source);
  const modules = join(project, "node_modules");
  assert.deepEqual(
    readdirSync(modules).filter((name) => !name.startsWith(".")),
    ["playwright-core", "porthole"],
  );
  const files = readdirSync(join(modules, "porthole"), { recursive: true });
  assert.ok(files.reduce((sum, file) => sum + statSync(join(modules, "porthole", file)).size, 0) < 6.5e6);
  assert.ok(existsSync(join(modules, "porthole/dist/THIRD-PARTY-LICENSES.txt")));

  const command = join(modules, ".bin/porthole");
  const porthole = (...args) => run(project, command, ...args);
  t.after(() => porthole("close"));
  has(await porthole("click", refIn(await porthole("open", site.origin), "button")), "Pressed");
  has(await porthole("skill"), "name: porthole");

  const { client, call } = await connect({
    command,
    args: ["mcp", "--allow-local"],
    env: { PORTHOLE_HOME: env.PORTHOLE_HOME },
  });
  t.after(() => client.close());
  has((await call("browser_navigate", { url: site.origin })).text, 'button "Press"');

  writeFileSync(join(project, "main.ts"), CONSUMER);
  const compilerOptions = {
    strict: true,
    exactOptionalPropertyTypes: true,
    skipLibCheck: false,
    module: "NodeNext",
    target: "ES2022",
    types: [],
  };
  writeFileSync(join(project, "tsconfig.json"), JSON.stringify({ compilerOptions }));
  await run(project, process.execPath, join(root, "node_modules/typescript/bin/tsc"));
  has(await run(project, process.execPath, "main.js"), "Pressed", "argument", "23 tools true");
  has(
    await run(project, process.execPath, "--input-type=commonjs", "-p", 'typeof require("porthole").launch'),
    "function",
  );
}

test("a server goes on working when its package is replaced under it", async (t) => {
  const dist = join(tempFolder(), "dist");
  cpSync(join(root, "dist"), dist, { recursive: true });
  const args = [join(dist, "cli.js"), "mcp", "--allow-local"];
  const { client, call } = await connect({
    command: process.execPath,
    args,
    env: { PORTHOLE_HOME: env.PORTHOLE_HOME },
  });
  t.after(() => client.close());
  rmSync(dist, { recursive: true });
  await call("browser_navigate", { url: site.origin });
  assert.ok((await call("browser_take_screenshot")).image);
});

test("installed from npm pack, it works as a command, an MCP server and a typed library", async (t) => {
  const copy = copyOfSource();
  symlinkSync(join(root, "node_modules"), join(copy, "node_modules"));
  await run(copy, "npm", "pack");
  await works(
    t,
    join(
      copy,
      readdirSync(copy).find((name) => name.endsWith(".tgz")),
    ),
  );
});

test("installed from a git URL, it does the same", async (t) => {
  const copy = copyOfSource();
  const git = (...args) =>
    run(
      copy,
      "git",
      "-c",
      "user.name=Test",
      "-c",
      "user.email=test@example.test",
      "-c",
      "commit.gpgsign=false",
      ...args,
    );
  await git("init");
  await git("add", ".");
  await git("commit", "-m", "Source");
  await works(t, `git+${pathToFileURL(copy).href}`);
});
