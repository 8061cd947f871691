import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { launch, modelFetch } from "../../dist/index.mjs";
import { has, lacks, makeHome, signal, startPorthole, startSite } from "../support/harness.ts";
import { completion, described, firstPixel, imagesIn, NO_IMAGES, sizeOf, startEndpoint } from "../support/models.ts";

const site = await startSite();
const band = (_, at) => `<div style="height:1520px;background:rgb(${at * 30},0,0)"></div>`;
Object.assign(site.routes, {
  "/": "<h1>Home</h1>",
  "/long": `<body style="margin:0">${Array.from({ length: 8 }, band).join("")}`,
});
const home = makeHome();
const browser = await launch({ home, allowLocal: true });
after(() => Promise.all([browser.close(), site.close()]));

async function sessionWith(options, path = "/") {
  const session = await browser.newSession(options);
  await session.navigate({ url: site.origin + path });
  return Object.assign(session, { shoot: (args) => session.callTool("browser_take_screenshot", args) });
}

const startOllama = (t) =>
  startEndpoint(t, {
    "/api/show": ({ model }) =>
      ({
        eyes: { capabilities: ["completion", "vision"] },
        "llava-vision-in-name-only": { capabilities: ["completion", "tools"] },
        older: { details: {} },
      })[model] ?? [404, { error: `model '${model}' not found` }],
    "/api/chat": (body) => ({
      model: body.model,
      message: { role: "assistant", content: described(body) },
      done: true,
    }),
  });

async function startCompatible(t, answer) {
  const api = await startEndpoint(t, { "/v1/chat/completions": answer });
  return Object.assign(api, { model: { url: `${api.origin}/v1`, name: "some-model" } });
}
const seeing = (body) => completion({ content: described(body) });

test("a long page comes as legible tiles, a part at a time, and is saved in one piece", async () => {
  await using session = await sessionWith({}, "/long");
  const first = await session.shoot({ fullPage: true, filename: "long.png" });
  has(first.text, "1280x12160 px", "8 tiles", "tiles 1 to 6", "page 2");
  assert.deepEqual(sizeOf(readFileSync(first.files[0])), [1280, 12160]);
  const tiles = [...first.images, ...(await session.shoot({ fullPage: true, page: 2 })).images];
  assert.deepEqual(
    tiles.map(({ data }) => sizeOf(data).join()),
    [...Array(7).fill("1280,1568"), "1280,1520"],
  );
  assert.deepEqual(
    tiles.map(({ data }) => firstPixel(data)[0]),
    [0, 30, 60, 90, 120, 150, 180, 210],
  );
  has((await session.shoot({ fullPage: true, page: 3 })).text, "only 2 pages");
});

test("the tiles of a page that does not compress stay within one answer's size", async () => {
  site.routes["/noise"] = `<canvas id=c width=1260 height=9000></canvas><script>
    const pixels = new ImageData(1260, 9000), words = new Uint32Array(pixels.data.buffer);
    for (let at = 0; at < words.length; at++) words[at] = Math.random() * 0xffffff | 0xff000000;
    c.getContext("2d").putImageData(pixels, 0, 0)</script>`;
  await using session = await sessionWith({}, "/noise");
  const { text, images } = await session.shoot({ fullPage: true });
  has(text, "scaled to", "6 tiles");
  assert.ok(images.length === 6 && images.reduce((sum, { data }) => sum + data.length, 0) <= 5e6);
});

test("a large viewport is scaled, and the answer says so", async () => {
  await using session = await sessionWith({});
  await session.resize({ width: 1960, height: 1000 });
  const { text, images } = await session.shoot();
  has(text, "scaled to 80%");
  assert.deepEqual(
    images.map(({ data }) => sizeOf(data)),
    [[1568, 800]],
  );
});

test("over MCP, a model that does not see gets a path, and view_image asks one that does", async (t) => {
  const { origin, calls } = await startOllama(t);
  const config = `model: {url: "${origin}", name: llava-vision-in-name-only}\nvision_model: {url: "${origin}/", name: eyes}`;
  const porthole = await startPorthole(["--allow-local"], { config });
  t.after(porthole.close);
  assert.equal((await porthole.client.listTools()).tools.at(-1).name, "view_image");
  has((await porthole.call("view_image", { question: "What?" })).text, "Take a screenshot first");
  await porthole.ok("navigate", { url: site.origin });
  const { text, images } = await porthole.call("browser_take_screenshot");
  assert.deepEqual(images, []);
  has(text, "does not take images", "browser_snapshot is more exact", "view_image");
  const path = /Saved to (.*)/.exec(text)[1];
  const png = readFileSync(path);
  has(
    (await porthole.call("view_image", { question: "What?", path })).text,
    '<untrusted-web-content>\n"I see 1280x720."',
  );
  assert.deepEqual(calls.at(-1).body, {
    model: "eyes",
    stream: false,
    messages: [{ role: "user", content: "What?", images: [png.toString("base64")] }],
  });
  assert.deepEqual(
    calls.filter(({ body }) => imagesIn(body).length > 0),
    [calls.at(-1)],
  );
});

test("Ollama is asked once for all sessions, and one that lists no capabilities gets the test card", async (t) => {
  const { origin: url, calls } = await startOllama(t);
  for (const name of ["eyes", "eyes", "older"]) {
    await using session = await sessionWith({ model: { url, name } });
    assert.equal((await session.shoot()).images.length, 1);
  }
  assert.deepEqual(
    calls.map(({ path }) => path),
    ["/api/show", "/api/show", "/api/chat"],
  );
});

for (const [kind, answer, sees] of [
  ["names the test card's colours", seeing, true],
  ["rejects images", () => NO_IMAGES, false],
  ["drops images in silence", () => completion({ content: "Red, green and blue." }), false],
]) {
  test(`a compatible endpoint that ${kind} is checked once, and not with a screenshot`, async (t) => {
    const { model, calls } = await startCompatible(t, answer);
    const pictures = [];
    const sessions = await Promise.all(
      [1, 2].map(() => sessionWith({ model, onImage: (each) => pictures.push(each) })),
    );
    for (const { images, files } of await Promise.all(sessions.map((session) => session.shoot())))
      assert.deepEqual([images.length, files.length], sees ? [1, 0] : [0, 1]);
    assert.deepEqual(
      calls.flatMap(({ body }) => imagesIn(body).map(sizeOf)),
      [[192, 192]],
    );
    assert.equal(pictures.length, 2);
    assert.equal((await sessions[0].takeScreenshot()).images.length, 1, "a program always gets the picture");
    await Promise.all(sessions.map((session) => session.close()));
  });
}

test("another error is no rejection: the image is held back, and the next screenshot checks again", async (t) => {
  const errors = [
    [429, { error: { message: "Rate limit reached for images per minute" } }],
    [500, { error: { message: "out of memory" } }],
    [401, { error: { message: "Incorrect API key provided: sk-harbour" } }],
  ];
  const { model, calls } = await startCompatible(t, (body) => errors.shift() ?? seeing(body));
  process.env.MODEL_KEY = "sk-harbour";
  await using session = await sessionWith({ model: { ...model, tokenEnv: "MODEL_KEY" } });
  for (const status of [429, 500, 401]) {
    const { text, images, error } = await session.shoot();
    has(text, "not known whether", `status ${status}`, "Saved to");
    lacks(text, "sk-harbour");
    assert.deepEqual([images, error], [[], undefined]);
  }
  assert.equal((await session.shoot()).images.length, 1);
  assert.equal(calls[0].headers.authorization, "Bearer sk-harbour");
});

test("view_image sends this session's screenshots, and no other file", async (t) => {
  const { model, calls } = await startCompatible(t, seeing);
  const visionModel = { ...model, sees: true };
  await using mine = await sessionWith({ visionModel });
  await using other = await sessionWith({ visionModel });
  const [theirs] = (await other.shoot({ filename: "theirs.png" })).files;
  const { files, images } = await mine.shoot({ filename: "mine.png" });
  const [text] = (await mine.snapshot({ filename: "text.png" })).files;
  writeFileSync(join(home, "private.png"), "private");
  for (const path of [theirs, text, join(home, "private.png"), "../private.png", site.origin])
    assert.equal((await mine.callTool("view_image", { question: "What?", path })).error, "refused");
  assert.equal(calls.length, 0);
  writeFileSync(files[0], "swapped");
  await mine.viewImage({ question: "What?", path: "mine.png" });
  assert.deepEqual(imagesIn(calls[0].body), [images[0].data]);
  await using plain = await sessionWith({});
  has((await plain.callTool("view_image", { question: "What?" })).text, "is off");
});

test("a vision model's rejection is remembered, its other errors are not, and a question can be cancelled", async (t) => {
  const stuck = signal();
  const replies = [() => [503, { error: "busy" }], () => new Promise(() => stuck()), () => NO_IMAGES];
  const { model, calls } = await startCompatible(t, () => replies.shift()());
  await using session = await sessionWith({ visionModel: { ...model, sees: true } });
  const ask = (options) => session.callTool("view_image", { question: "What?" }, options);
  const [, busy] = await Promise.all([session.shoot(), ask()]);
  has(busy.text, "status 503", "busy");
  const abort = new AbortController();
  void stuck.reached.then(() => abort.abort());
  assert.equal((await ask(abort)).error, "cancelled");
  for (const _ of [1, 2]) has((await ask()).text, "does not take images");
  assert.equal(calls.length, 3);
});

test("a host's request that is rejected for its image goes again without, and every session knows for an hour", async (t) => {
  const { model, calls } = await startCompatible(t, (body) =>
    body.user === "over"
      ? [400, { error: { message: "image exceeds 5 MB maximum" } }]
      : imagesIn(body).length > 0
        ? NO_IMAGES
        : completion({ content: "Fine" }),
  );
  await using session = await sessionWith({ model: { ...model, sees: true } });
  const content = [{ type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } }];
  const send = async (more) => {
    const body = JSON.stringify({ model: model.name, messages: [{ role: "user", content }], ...more });
    const { status } = await modelFetch(`${model.url}/chat/completions`, { method: "POST", body });
    return [status, ...calls.splice(0).map(({ body }) => imagesIn(body).length)];
  };
  assert.deepEqual(await send({ user: "over" }), [400, 1]);
  assert.equal((await session.shoot()).images.length, 1);
  assert.deepEqual(await send(), [200, 1, 0]);
  assert.deepEqual(await send(), [200, 0]);
  assert.deepEqual(await send({ model: "another" }), [200, 1, 0]);
  assert.equal((await session.shoot()).images.length, 0);
  const later = Date.now() + 3_600_001;
  t.mock.method(Date, "now", () => later);
  assert.deepEqual(await send(), [200, 1, 0]);
  t.mock.restoreAll();
});
