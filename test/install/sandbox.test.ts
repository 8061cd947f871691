import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, chownSync, cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, describe, test } from "node:test";
import { CLI } from "../../demo/client.ts";
import { defaultSettings } from "../../src/config/settings.ts";
import { ChromiumProcess } from "../../src/engine/chromium/process.ts";
import { workingBubblewrap } from "../../src/install/box.ts";
import { has, lacks, makeHome, OUT, startPorthole, startSite, tempFolder } from "../support/harness.ts";
import { BROWSER, FULL_BROWSER } from "../support/installed.ts";
import { runCli } from "../support/node.ts";
import { descendantsOf, isAlive, until } from "../support/processes.ts";

const bubblewrap = workingBubblewrap();
const USER = 1234;
const DEBIANS = "/usr/lib/chromium";
const root = process.getuid?.() === 0 && existsSync(DEBIANS);

const site = await startSite();
after(site.close);
site.routes["/"] =
  `${OUT}<input type=file onchange="this.files[0].text().then(say)"><a href=/file download=got.txt>Get</a>`;
site.routes["/file"] = "came down";

/** Debian's Chromium under a folder that only root may enter. */
function closedOffBrowser() {
  const folder = join(tempFolder(), "chromium");
  execFileSync("cp", ["-a", "--reflink=auto", DEBIANS, folder]);
  return join(folder, "chromium");
}

/** Chrome's own verdict, from a page that no tool may open. */
async function verdictOf(path, launch) {
  const chromium = await ChromiumProcess.start(defaultSettings(tempFolder()), { path }, launch);
  try {
    const { root: browser } = chromium.connection;
    const { targetId } = await browser.send("Target.createTarget", { url: "chrome://sandbox", newWindow: true });
    const page = browser.child((await browser.send("Target.attachToTarget", { targetId, flatten: true })).sessionId);
    let verdict;
    await until(
      async () =>
        (verdict = /You are .*sandboxed/.exec(
          (await page.send("Runtime.evaluate", { expression: "document.body?.innerText" })).result.value,
        )),
    );
    return verdict[0];
  } finally {
    await chromium.end();
  }
}

/** A home, and the way to start Porthole, for an ordinary user who may not read this checkout. */
function asUser(home) {
  const copy = tempFolder();
  cpSync(dirname(CLI), copy, { recursive: true });
  chmodSync(copy, 0o755);
  for (const name of ["", ...readdirSync(home)]) chownSync(join(home, name), USER, USER);
  const args = [
    "--reuid",
    USER,
    "--regid",
    USER,
    "--clear-groups",
    process.execPath,
    join(copy, "cli.js"),
    "mcp",
    "--allow-local",
  ];
  return { command: "setpriv", args: args.map(String), cwd: "/", env: { PORTHOLE_HOME: home, HOME: home } };
}

describe("the sandbox is on, and files go up and down", { skip: process.platform !== "linux" }, () => {
  const closed = root && closedOffBrowser();
  for (const [name, { path = FULL_BROWSER, boxed = false, user = false }, possible] of [
    ["by default", {}, true],
    ["as an ordinary user", { user: true }, root],
    ["as root, with the browser under a closed home", { path: closed }, root],
    ["inside the box", { boxed: true }, bubblewrap],
    ["inside the box, as an ordinary user", { boxed: true, user: true }, bubblewrap && root],
    ["inside the box, as root with the browser under a closed home", { boxed: true, path: closed }, bubblewrap && root],
  ]) {
    test(name, { skip: !possible && "not possible here" }, async (t) => {
      if (!user)
        assert.equal(
          await verdictOf(path, { bubblewrap: boxed ? bubblewrap : undefined }),
          "You are adequately sandboxed",
        );
      const home = makeHome(
        `browser:\n  browser_path: ${path}\n  bubblewrap: ${boxed}\n  capabilities: [upload]\n  upload_dirs: ["."]`,
      );
      writeFileSync(join(home, "up.txt"), "went up", { mode: 0o600 });
      const porthole = await startPorthole(["--allow-local"], { home, ...(user && asUser(home)) });
      t.after(porthole.close);
      await porthole.ok("navigate", { url: site.origin });
      has(await porthole.ok("file_upload", { target: "input", paths: ["up.txt"] }), "went up");
      has(readFileSync(/downloaded "(.*)"/.exec(await porthole.ok("click", { target: "a" }))[1], "utf8"), "came down");
      assert.ok(
        descendantsOf(porthole.pid).some(
          ({ command, seccomp }) => command.includes("--type=renderer") && seccomp === 2,
        ),
      );
    });
  }
});

test("the box has no home, no other temporary file and none of our environment, and ends with Porthole", {
  skip: !bubblewrap,
}, async () => {
  const home = makeHome("browser:\n  bubblewrap: true");
  const porthole = await startPorthole(["--allow-local"], { home, env: { API_SECRET: "do-not-pass-on" } });
  await porthole.ok("navigate", { url: site.origin });
  const processes = descendantsOf(porthole.pid);
  assert.ok(processes.some(({ command, environ }) => command.includes("bwrap") && environ.includes("HOME=")));
  lacks(JSON.stringify(processes), "do-not-pass-on");
  const { pid } = processes.findLast(
    ({ command }) => command.includes("--remote-debugging-pipe") && !command.includes("--type="),
  );
  const inBox = (path) => readdirSync(`/proc/${pid}/root${path}`);
  assert.deepEqual(
    inBox("/").filter((name) => /^(home|root|run|mnt|media|srv)$/.test(name)),
    [],
  );
  assert.match(inBox("/tmp").join(), /^porthole-\d+-\w+$/);
  assert.throws(() => writeFileSync(`/proc/${pid}/root/usr/porthole-test`, ""), /EROFS|EACCES/);
  process.kill(porthole.pid, "SIGKILL");
  await until(() => !processes.some((each) => isAlive(each.pid)));
});

/** A browser that, like Chrome under AppArmor's restriction, gets no sandbox where `restricted` holds. */
function restrictedBrowser(restricted) {
  const path = join(tempFolder(), "browser");
  writeFileSync(
    path,
    `#!/bin/sh\nif ${restricted}; then echo "FATAL:zygote_host_impl_linux.cc] No usable sandbox!" >&2; exit 1; fi\nexec '${BROWSER}' "$@"`,
    { mode: 0o755 },
  );
  return path;
}

test("a browser whose sandbox does not start is tried again inside the box", { skip: !bubblewrap }, async () => {
  const { status, stdout } = await runCli(["doctor"], { env: { CHROME_PATH: restrictedBrowser("test -d /run") } });
  assert.equal(status, 0, stdout);
  has(stdout, "inside bubblewrap");
});

test("where the box is no help, the sandbox stays on, and the answer is for the user", {
  skip: process.platform !== "linux",
}, async () => {
  const bin = tempFolder();
  writeFileSync(join(bin, "bwrap"), "#!/bin/sh\nexit 1", { mode: 0o755 });
  for (const PATH of [process.env.PATH, `${bin}:${process.env.PATH}`]) {
    const { status, stderr } = await runCli(["open", site.origin], {
      config: "browser:\n  source: distro",
      env: { CHROME_PATH: restrictedBrowser("true"), PATH },
    });
    assert.equal(status, 1);
    has(stderr, "sandbox cannot start", "no --no-sandbox");
  }
});

test("doctor says what it costs to turn the sandbox off", async () => {
  has((await runCli(["doctor"], { config: "browser:\n  allow_unsandboxed: true" })).stdout, "warn  sandbox", "rights");
});
