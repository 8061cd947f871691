/** Compares snapshots of saved public pages with Chrome's own accessibility tree. Skips without those pages. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, describe, test } from "node:test";
import { countTokens } from "gpt-tokenizer";
import { savedPages, servePage } from "../../demo/saved-pages.ts";
import { defaultSettings } from "../../src/config/settings.ts";
import { ChromiumProcess } from "../../src/engine/chromium/process.ts";
import { tempFolder, useBrowser } from "../support/harness.ts";
import { BROWSER } from "../support/installed.ts";

const CONTROL =
  /^(link|button|textbox|searchbox|checkbox|radio|combobox|listbox|slider|spinbutton|switch|tab|menuitem|option)$/;
const squash = (text) => text.replace(/\s+/g, " ").trim();
const compact = (text) => text.replace(/[\s\u200b\u00ad\ufeff]/g, "");

describe("saved public pages", { skip: savedPages.length === 0 && "the saved pages are not here" }, () => {
  const b = useBrowser();
  let chromium;
  // The test's own site is this browser's proxy, so that it too asks no other host for anything.
  before(
    async () =>
      (chromium = await ChromiumProcess.start(
        defaultSettings(tempFolder()),
        { path: BROWSER },
        { proxyPort: b.site.port },
      )),
  );
  after(() => chromium.end());

  async function chromeTree(url) {
    const { root } = chromium.connection;
    const { targetId } = await root.send("Target.createTarget", {
      url: "about:blank",
      width: 1280,
      height: 720,
      newWindow: true,
    });
    const page = root.child((await root.send("Target.attachToTarget", { targetId, flatten: true })).sessionId);
    await page.send("Page.enable");
    const loaded = new Promise((resolve) => page.on("Page.loadEventFired", resolve));
    await page.send("Page.navigate", { url });
    await loaded;
    const { nodes } = await page.send("Accessibility.getFullAXTree");
    await root.send("Target.closeTarget", { targetId });
    return nodes
      .filter((node) => !node.ignored)
      .map((node) => ({ role: node.role?.value, name: squash(node.name?.value ?? "") }));
  }

  for (const { name, path } of savedPages) {
    test(`${name} has Chrome's controls and all of its text, and refs that hold`, async (t) => {
      const url = `${b.site.origin}/${name}`;
      b.site.routes[`/${name}`] = b.site.routes[url] = servePage(path);
      const budgeted = await b.ok("navigate", { url });
      assert.ok(countTokens(budgeted) < 6000 * 1.2);
      const whole = readFileSync(/to (.*)/.exec(await b.ok("snapshot", { filename: name }))[1], "utf8");
      const tree = await chromeTree(url);

      const ours = new Map();
      let words = "";
      for (const [, word, quoted] of whole.matchAll(/(?:\b([a-z]+)(?: level=\d)?(?= ) ?)?("(?:[^"\\]|\\.)*")?/g)) {
        const text = quoted ? JSON.parse(quoted) : "";
        const key = `${word} ${squash(text)}`;
        ours.set(key, (ours.get(key) ?? 0) + 1);
        words += compact(text);
      }
      const controls = tree.filter(({ role }) => CONTROL.test(role)).map(({ role, name }) => `${role} ${name}`);
      // One page has a nameless field off its edge.
      if (name === "qq.html") controls.splice(controls.indexOf("textbox "), 1);
      const unmatched = controls.filter((key) => ours.set(key, (ours.get(key) ?? 0) - 1).get(key) < 0);
      // Chrome's tree also has separators, and the text of one link that has no size.
      const texts = tree
        .filter(({ role, name }) => role === "StaticText" && /[\p{L}\p{N}]/u.test(name) && name !== "无障碍说明")
        .map(({ name }) => name);
      t.diagnostic(
        `${name}: ${controls.length - unmatched.length} of ${controls.length} controls; ${countTokens(whole)} tokens whole, ${countTokens(budgeted)} in budget`,
      );
      assert.deepEqual(
        texts.filter((text) => !words.includes(compact(text))),
        [],
      );
      assert.ok(unmatched.length <= controls.length * 0.02, unmatched.join("\n"));

      const refs = whole.match(/(?<=\[)e\d+(?=\])/g);
      for (const target of refs.filter((_, at) => at % Math.ceil(refs.length / 25) === 0))
        await b.ok("snapshot", { target, maxTokens: 100 });
    });
  }
});
