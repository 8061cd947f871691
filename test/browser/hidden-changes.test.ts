/** Changes and content that the shortcuts in reading and waiting could miss. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { has, lacks, OUT, refIn, slow, useBrowser } from "../support/harness.ts";

const b = useBrowser();
const filler = (count) => "<p>Some <b>words</b></p>".repeat(count);

test("a popover or a fixed menu is seen, though the block that holds it is far away", async () => {
  await b.open(`<style>#menu { display: none; position: fixed; top: 40px } body:has(:checked) #menu { display: block }</style>
    <input type=checkbox><button popovertarget=help>Help</button>${filler(1_400)}
    <footer>${filler(12)}<div id=menu>Account</div></footer><aside>${filler(12)}<div popover id=help>Call us</div></aside>`);
  has(await b.click("button"), "Call us");
  has(await b.click("input"), "Account");
});

test("a component that is defined late is seen", async () => {
  await b.open(`<button onclick="customElements.define('x-wall', class extends HTMLElement { constructor() { super();
    this.attachShadow({ mode: 'open' }).innerHTML = '<p style=position:fixed;top:0>Cookies?</p>' } })">Go</button>
    ${filler(1_400)}<footer>${filler(12)}<x-wall></x-wall></footer>`);
  has(await b.click("button"), "Cookies?");
});

test("a sheet that is replaced by one of as many rules is studied again", async () => {
  await b.open(`<p>Order</p><button>Pay</button><script>const sheet = new CSSStyleSheet();
    sheet.replaceSync("p { color: red }"); document.adoptedStyleSheets = [sheet];
    onclick = () => sheet.replaceSync('p::after { content: " paid" }')</script>`);
  has(await b.click("button"), "Order paid");
});

test("what nested rules show on hover is listed", async () => {
  const page = await b.open(`<style>button { opacity: 0 } .row { &:hover button { opacity: 1 } }
    .shy { &:is(:where(.group):hover *) { @media screen { opacity: 100% } } }</style>
    <div class=row>Invoice <button>Delete</button></div><div class=group>Note <button class=shy>Edit</button></div>
    <div>Plain <button>Never</button></div>`);
  has(page, 'button "Delete"', 'button "Edit"');
  lacks(page, "Never");
});

test("a modal or a popover shows whatever hides the box around it", async () => {
  await b.open(`<div style="height:0;overflow:hidden">UNSEEN${"<div>".repeat(5)}<dialog id=ask>Really?</dialog>${"</div>".repeat(6)}
    <div style="opacity:0">UNSEEN<div popover id=tip>A tip</div></div>
    <button id=one popovertarget=tip>Tip</button><button id=two onclick="ask.showModal()">Ask</button>`);
  const answers = (await b.click("#one")) + (await b.click("#two"));
  has(answers, "A tip", "Really?");
  lacks(answers, "UNSEEN");
});

test("a toast below the viewport and text behind a shut clip path are left out", async () => {
  const page = await b.open(`<div style="position:fixed;bottom:0;transform:translateY(100%)">UNSEEN</div>
    <p style="clip-path:circle(0)">UNSEEN</p><p style="clip-path:inset(0 0 100% 0)">UNSEEN</p>
    <div style="margin-top:2000px;transform:translateX(1px)"><p style="position:fixed">Further down</p></div>
    <p style="position:absolute;top:0;clip-path:inset(0 round 100%)">Rounded</p>`);
  has(page, "Further down", "Rounded");
  lacks(page, "UNSEEN");
});

test("sections that the browser has not laid out yet are read", async () => {
  const page = await b.open(`<style>section { content-visibility: auto }</style><div style="height:4000px"></div>
    <section style="overflow:hidden">A card</section><div style="overflow:hidden"><section>Wrapped</section></div>`);
  has(page, "A card", "Wrapped");
});

test("a ref goes stale when its link, its time of day or its size is for something else", async () => {
  const page = await b.open(`<table><tr><td id=who>Alice<td><a href="/delete?id=1">Delete</a><tr><td>Bob<td></table>
    <ul><li><span id=hour>2:30 PM</span><button>Book</button></ul><button id=size>64 GB</button>
    <button id=next onclick="who.textContent = 'Carol'; document.links[0].href = '/delete?id=3'; hour.textContent = '4:15 PM'; size.textContent = '512 GB'">Next</button>`);
  await b.click("#next");
  for (const label of ['link "Delete"', 'button "Book"', 'button "64 GB"'])
    has(await b.fails("click", { target: refIn(page, label) }), "stale");
});

test("a drop lands on its target, though the drag has moved that", async () => {
  const zone = (name) =>
    `<div id=${name} style="height:50px" ondragover="return false" ondrop="say('in ${name}')">${name}</div>`;
  await b.open(`<div id=card draggable=true ondragstart="event.dataTransfer.setData('a', 'b'); setTimeout(() => hint.hidden = false)">Card</div>
    <div id=hint hidden style="height:50px">Drop it</div>${zone("home")}${zone("trash")}${OUT}`);
  has(await b.ok("drag", { startTarget: "#card", endTarget: "#trash" }), "in trash");
});

test("a response that the page never reads is not waited for, and one that it reads is", async () => {
  const late = (_, response) => {
    response.writeHead(200, { "cache-control": "no-store", "content-type": "application/json" }).write("[");
    setTimeout(() => response.end("7]"), 600).unref();
  };
  await b.open(
    `${OUT}<button id=save onclick="fetch('/open', { method: 'POST' }).then((r) => say('Saved ' + r.status))">Save</button>
    <button id=load onclick="const ask = () => fetch('/late', { method: 'POST' }); ask(); ask().then((r) => r.json()).then((n) => say('Got ' + n))">Load</button>`,
    {
      "/open": (_, response) => response.writeHead(200, { "content-type": "application/json" }).write("{"),
      "/late": late,
    },
  );
  const saved = await b.click("#save");
  has(saved, "Saved 200");
  lacks(saved, "still loading");
  has(await b.click("#load"), "Got 7");
});

test("a request is waited for, whatever its query or its folders are called", async () => {
  const calls = [["/poll/42/results"], ["/search?q=comet"], ["/analytics/report", { method: "POST" }]];
  await b.open(
    `${OUT}<script>const calls = ${JSON.stringify(calls)}; onclick = () => fetch(...calls.shift()).then((r) => say(r.url))</script><button>Go</button>`,
    Object.fromEntries(calls.map(([url]) => [url.split("?")[0], slow(600, "")])),
  );
  for (const [url] of calls) has(await b.click("button"), url);
});

for (const [what, html] of [
  ["a pane that nearly fills it", `<p>Bar</p><main style="height:100vh;overflow:auto">CONTENT</main>`],
  [
    "a pane, where the page is locked",
    `<body style="overflow:hidden"><main style="height:100vh;overflow:auto">CONTENT</main>${filler(99)}`,
  ],
  ["a frame that fills it", `<iframe style="width:100%;height:100vh" srcdoc="CONTENT"></iframe>`],
]) {
  test(`scrolling a page moves ${what}`, async () => {
    const sensor = `<script>addEventListener('scroll', ({ target }) => { if (target != top.document) top.document.title = 'Moved' }, true)</script>`;
    await b.open(html.replace("CONTENT", filler(100) + sensor));
    has(await b.ok("scroll", { direction: "down" }), '"Moved"');
  });
}

test("an element's screenshot keeps to its pane, and clear of a fixed bar", async () => {
  await b.open(`<header style="position:fixed;top:0;width:100%;height:100px">Bar</header>
    <div id=card style="margin:2000px 0;height:90px">Card</div>
    <div style="height:200px;overflow:auto"><div id=tall style="height:600px">Tall</div></div>${OUT}
    <script>onscroll = () => say(card.getBoundingClientRect().top >= 100 ? "clear" : "covered")</script>`);
  assert.match(await b.ok("take_screenshot", { target: "#tall" }), /x200 px.*larger than the pane/s);
  await b.ok("take_screenshot", { target: "#card" });
  has(await b.ok("wait_for", { text: "clear" }), "is there");
});

test("text is read inside a box of no height at the page's edge", async () => {
  const page =
    await b.open(`<body style="margin:0"><div style="position:relative"><p style="float:left">Floated</p></div>
    <div style="position:fixed;bottom:0;width:100%"><p style="position:absolute;bottom:9px">A toast</p></div>`);
  has(page, "Floated", "A toast");
});

test("words with no colour are read over a canvas, and nowhere else", async () => {
  const word = (text, top) => `<span style="position:absolute;top:${top}px;left:20px;color:transparent">${text}</span>`;
  const page = await b.open(`<div><canvas></canvas></div><div>${word("Invoice", 20)}${word("UNSEEN", 400)}</div>`);
  has(page, "Invoice");
  lacks(page, "UNSEEN");
});
