/** Widgets that pages draw themselves, each cut down to what makes it hard. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { has, lacks, OUT, refIn, slow, useBrowser } from "../support/harness.ts";

const b = useBrowser();
const choose = (target, ...values) => b.ok("select_option", { target, values });
const options = (...labels) => labels.map((label) => `<div role=option>${label}</div>`).join("");

for (const [kind, says] of [
  ["says", "aria-multiselectable=true"],
  ["does not say", ""],
]) {
  test(`an option stays selected in a list that ${kind} that it takes several`, async () => {
    await b.open(`<div role=listbox ${says} onclick="event.target.ariaSelected = event.target.ariaSelected != 'true'">
      <div role=option aria-selected=true>Cod</div><div role=option aria-selected=false>Eel</div></div>`);
    await choose("[role=listbox]", "Cod", "Eel");
    has(await b.ok("snapshot"), '"Cod" selected', '"Eel" selected');
  });
}

test("an option that the list does not take is told of", async () => {
  await b.open("<div role=listbox aria-multiselectable=true><div role=option aria-selected=false>Cod</div></div>");
  has(await choose("[role=listbox]", "Cod"), "does not mark it as selected");
});

test("an option of the same name in another list is left alone", async () => {
  await b.open(`${OUT}<div role=listbox onclick="say('language')">${options("Other")}</div>
    <button aria-haspopup=listbox onclick="land.hidden = false">Land</button>
    <div id=land role=listbox hidden onclick="say('land')">${options("Other")}</div>`);
  has(await choose("button", "Other"), '"land"');
});

test("a drawn list is worked itself, not the hidden select that carries its value", async () => {
  const page = await b.open(`<label for=sent>Paint</label>
    <div role=combobox aria-expanded=false onclick="list.hidden = !list.hidden; this.ariaExpanded = !list.hidden">
      <select id=sent tabindex=-1 style="position:absolute;opacity:0;pointer-events:none"><option>Red<option>Blue</select>
      <div id=shown role=option>Red</div>
      <div id=list role=listbox hidden onclick="shown.textContent = event.target.textContent">${options("Red", "Blue")}</div></div>`);
  has(page, '"Paint"');
  lacks(page, "Blue");
  await choose("[role=combobox]", "Blue");
  has(await b.ok("snapshot"), 'option "Blue"');
});

test("a list that is named by its choice keeps its ref", async () => {
  const page = await b.open(`<b role=combobox aria-labelledby=now onclick="list.hidden = false"><i id=now>Red</i></b>
    <div id=list hidden onclick="now.textContent = event.target.textContent; hidden = true">${options("Red", "Blue")}</div>`);
  await choose(refIn(page, "combobox"), "Blue");
  has(await choose(refIn(page, "combobox"), "Red"), 'combobox "Red"');
});

test("a list whose field is a speck opens from its box", async () => {
  await b.open(`${OUT}<label for=field>Fish</label><div onmousedown="list.hidden = false">Choose
    <input id=field role=combobox aria-readonly=true style="width:1px;border:0;padding:0;opacity:0"></div>
    <div id=list hidden onclick="say('took it')">${options("Cod")}</div>`);
  has(await choose("#field", "Cod"), "took it");
});

test("a virtual list that follows the wheel by script is scrolled to its option", async () => {
  const page = await b.open(`${OUT}<div id=list role=listbox style="height:100px;overflow:hidden" onwheel=";"
    onclick="say('took ' + event.target.textContent)"><div id=rail style="height:1000px;position:relative"></div></div>
    <script>(list.onscroll = () => { const first = Math.floor(list.scrollTop / 20);
      rail.innerHTML = [0, 1, 2, 3, 4].map((n) => '<div role=option style="position:absolute;top:' + (first + n) * 20 + 'px">Pier ' + (first + n) + "</div>").join("") })()</script>`);
  has(page, "scrollable more=below");
  has(await choose("#list", "Pier 31"), "took Pier 31");
  has(await choose("#list", "Pier 2"), "took Pier 2");
  has(await b.fails("select_option", { target: "#list", values: ["Pier 99"] }), "no such option");
});

test("an option that a select hides is neither listed nor chosen", async () => {
  lacks(await b.open("<select><option>Oslo<option style='display:none'>Paris</select>"), "Paris");
  has(await b.fails("select_option", { target: "select", values: ["Paris"] }), "no such option");
});

test("a native box is read by whichever state its page keeps up", async () => {
  await b.open(`<input id=kept type=checkbox aria-label=Kept aria-checked=false onclick="ariaChecked = ariaChecked != 'true'; return false">
    <input id=left type=checkbox aria-label=Left aria-checked=false>`);
  for (const target of ["#kept", "#left"]) {
    has(await b.ok("check", { target }), " checked [");
    lacks(await b.ok("uncheck", { target }), "checked");
  }
});

test("the hidden box that carries a drawn one's value is left out", async () => {
  const page = await b.open(`<button role=checkbox aria-checked=false>Terms</button>
    <input type=checkbox aria-hidden=true tabindex=-1 style="position:absolute;opacity:0;pointer-events:none">`);
  assert.equal(page.match(/checkbox/g).length, 1);
});

test("rows and cells that are placed by script are read as they are drawn", async () => {
  const cell = (left, text) => `<b role=gridcell style="position:absolute;left:${left}px">${text}</b>`;
  const row = (y, name) =>
    `<div role=row style="position:absolute;transform:translateY(${y}px)">${cell(200, "c")}${cell(0, name)}${cell(100, "b")}</div>`;
  const page = await b.open(`<div role=grid>${row(60, "third")}${row(0, "first")}${row(30, "second")}</div>`);
  assert.match(page, /"first" \| "b" \| "c".*"second".*"third"/s);
});

test("a control in a wide row is not stale as soon as it is read", async () => {
  const head = (name) =>
    `<div role=columnheader><div onclick=";" style="width:9px;height:9px"></div><div onclick="say('by ${name}')">${name}</div>${"<i></i>".repeat(80)}</div>`;
  const page = await b.open(`${OUT}<div role=grid><div role=row>${head("Name")}${head("Price")}</div></div>`);
  has(await b.click(refIn(page, 'clickable "Price"')), "by Price");
});

test("the arrow of a tree's entry and the cross of a tab have refs", async () => {
  const page = await b.open(`<div role=treeitem><i style="cursor:pointer">▸</i> <i style="cursor:pointer">Root</i></div>
    <div role=tab>Notes <i onclick="parentNode.remove()">×</i></div>`);
  has(page, 'clickable "▸"');
  lacks(page, 'clickable "Root"');
  has(await b.click(refIn(page, 'clickable "×"')), "removed:", "Notes");
});

test("a clipped button is pressed where its widget draws it", async () => {
  await b.open(`${OUT}<div style="position:relative;height:44px" onclick="say('opened')">Pet
    <button style="position:absolute;inset:0;width:100%;opacity:0;clip:rect(0 0 0 0)">Pet</button></div>`);
  has(await b.click("button"), "opened");
});

test("the text of a code editor that takes keys through a hidden field is replaced", async () => {
  const page = await b.open(`<div style="position:relative;height:200px">
    <div style="position:absolute;width:3px;height:0;overflow:hidden"><textarea aria-label=Code>stale</textarea></div>
    <pre id=code>old()</pre></div>
    <script>let all = false; onkeydown = (event) => { all ||= event.key == "a" && (event.ctrlKey || event.metaKey) };
    document.onpaste = (event) => { code.textContent = (all ? "" : code.textContent) + event.clipboardData.getData("text/plain"); event.preventDefault() }</script>`);
  lacks(page, "stale");
  has(await b.type(refIn(page, 'textbox "Code"'), "sail(1)"), 'text "sail(1)"');
});

test("a dialog that closes is not taken for a message that came and went", async () => {
  await b.open(`<div id=box role=dialog aria-live=polite><h2>Sure?</h2>
    <button onclick="className = box.className = 'leaving'; setTimeout(() => box.remove(), 200)">OK</button></div><p>Page`);
  lacks(await b.click("button"), "appeared and went");
});

test("each field of a form is checked against its own value", async () => {
  await b.open(`<input id=a><input id=c><input id=d value=old><input id=wipe oninput="a.value = ''">`);
  lacks(await b.fill("ok", { a: "Ann", c: "Lee", d: "" }), "The page changed");
  has(await b.fill("fails", { a: "Kim", wipe: "x" }), "[e", "did not take the value", 'holds ""');
});

test("a form is filled past the calendar that one of its fields opens", async () => {
  await b.open(`<input id=day onfocus="cal.hidden = false" onblur="cal.hidden = true">
    <div id=cal role=dialog hidden style="position:absolute;width:400px;height:200px">March</div><p><input id=qty>`);
  has(await b.fill("ok", { day: "2027-03-05", qty: "2" }), 'value="2"');
});

test("a form waits for what a choice resets before it goes on", async () => {
  await b.open(
    `<select id=land onchange="fetch('/land').then(() => { zip.value = '' })"><option>-<option>Norway</select><input id=zip>`,
    { "/land": slow(200, "") },
  );
  has(await b.fill("ok", { land: "Norway", zip: "0150" }), 'value="0150"');
});

test("an amount that loses its decimal point is not submitted", async () => {
  await b.open(
    `${OUT}<form onsubmit="say('sent'); return false"><input oninput="value = value.replace('.', '')"></form>`,
  );
  lacks(await b.fails("type", { target: "input", text: "12.50", submit: true }), '"sent"');
});

test("a field for tags that empties as the form goes on is no failure", async () => {
  await b.open(`<p><b id=tag></b><input id=tags onblur="tag.textContent = value; value = ''"></p><input id=next>`);
  has(await b.fill("ok", { tags: "urgent", next: "x" }), 'text "urgent"');
});

test("a terminal gets the keys once, and nothing before them", async () => {
  await b.open(`${OUT}<textarea aria-label="Terminal input" style="opacity:0;width:1px;height:1px"></textarea>
    <script>let keys = ""; onkeydown = ({ key }) => say(keys += key)</script>`);
  has(await b.type("textarea", "ls", { submit: true }), '"lsEnter"');
});

test("a list that always shows beside its field is chosen from", async () => {
  await b.open(`${OUT}<input role=combobox><div role=listbox onclick="say('took it')">${options("Cod")}</div>`);
  has(await choose("input", "Cod"), "took it");
});

test("a select that is not displayed is not pressed through the box around it", async () => {
  await b.open(`<div onclick=";">Row <select hidden><option>x</select></div>`);
  has(await b.fails("click", { target: "select" }), "not visible");
});

test("columns of text that are placed one line at a time keep their order", async () => {
  const line = (text, left, top) => `<span style="position:absolute;left:${left}px;top:${top}px">${text}</span>`;
  const page = await b.open(`<div>${line("one", 0, 0)}${line("two", 0, 20)}${line("three", 300, 0)}</div>`);
  assert.match(page, /one.*two.*three/s);
});

test("a card that holds a button is clicked by its ref", async () => {
  const card = (name) =>
    `<div style="cursor:pointer" onclick="say('opened ${name}')"><p>${name}</p><button>Star</button></div>`;
  const page = await b.open(`<div>${card("Alpha")}${card("Beta")}</div>${OUT}`);
  has(await b.click(refIn(page, "clickable")), "opened Alpha");
});

test("a form tells of every field that failed, also where it stops", async () => {
  await b.open(
    `<input id=a onblur="value = ''"><input id=c type=checkbox onclick="return false"><input id=d disabled>`,
  );
  has(
    await b.fill("fails", { a: "1", c: "true", d: "2" }),
    "did not take the value",
    "did not leave it checked",
    "disabled",
  );
});

test("a form chooses the option that it types into a list, but not a search's suggestion", async () => {
  await b.open(`${OUT}<input id=city role=combobox aria-controls=menu oninput="menu.hidden = false">
    <input id=query type=search role=combobox aria-controls=menu oninput="menu.hidden = false">
    <div id=menu hidden onclick="say('chose it'); hidden = true">${options("Rome")}</div>`);
  lacks(await b.fill("ok", { query: "Rome" }), "chose it");
  has(await b.fill("ok", { city: "Rome" }), "chose it");
});

test("a slider whose field is clipped to a dot is set", async () => {
  await b.open(`<div style="position:relative;width:12px;height:12px">
    <div style="position:absolute;width:1px;height:1px;overflow:hidden;clip-path:inset(50%)"><input type=range></div></div>`);
  has(await b.type("input", "35"), 'value="35"');
});

test("a menu that is only an icon is listed, a wrapped button once, and a trap for robots not at all", async () => {
  const page = await b.open(`<div role=menu tabindex=0 aria-label=Create style="width:20px;height:20px"></div>
    <b aria-label=Save onclick=";"><button>Save</button></b>
    <span style="position:absolute;top:-2000px"><input aria-label=Trap></span>
    <div aria-hidden=true style="position:absolute;width:1px;height:1px;overflow:hidden"><input aria-label=Trap></div>`);
  has(page, 'menu "Create"', 'button "Save"');
  lacks(page, "clickable", "Trap");
});

test("a form takes a suggestion by its label alone, and checks the field afterwards", async () => {
  await b.open(`${OUT}<input id=size role=combobox aria-controls=menu><input id=wipe oninput="all.size.value = ''">
    <div id=menu onclick="say('chose it')"><div role=option data-value=2>20</div></div>`);
  lacks(await b.fill("ok", { size: "2" }), "chose it");
  has(await b.fill("fails", { size: "20", wipe: "x" }), "chose it", "did not take the value");
});

test("a slider's page hears of the exact value, and of the gesture's end", async () => {
  await b.open(
    `${OUT}<input type=range value=10 onchange="this.seen = (this.seen ?? '') + value" onmouseup="say('saw ' + seen)">`,
  );
  has(await b.type("input", "42"), '"saw 42"');
});

test("a drawn slider that passes its value on as a key lets go gets one, also at its least", async () => {
  const hidden = (field) =>
    `<div style="width:12px;height:12px"><div style="position:absolute;width:1px;height:1px;overflow:hidden">${field}</div></div>`;
  await b.open(`${OUT}${hidden(`<input id=keys type=range value=10 onkeyup="say('took ' + value)">`)}
    ${hidden(`<input id=deaf type=range onkeydown="return false">`)}`);
  for (const value of ["42", "0"]) has(await b.type("#keys", value), `"took ${value}"`);
  has(await b.type("#deaf", "7"), 'value="7"');
});

test("a field that is locked against the pointer is left alone, and so is a sidebar's tree", async () => {
  await b.open(`${OUT}<div onclick=";"><input style="pointer-events:none"></div>
    <div style="position:fixed;right:0" onclick="say('sidebar')"><div role=treeitem>Archive</div></div>
    <button aria-haspopup=listbox onclick="menu.hidden = false">Move</button>
    <div id=menu hidden onclick="say('moved')">${options("Archive")}</div>`);
  await b.fails("click", { target: "input" });
  has(await choose("button", "Archive"), '"moved"');
});

test("a password is not read out with a box of one letter, or through its component", async () => {
  const page =
    await b.open(`<p><input maxlength=1><input type=password autocomplete=one-time-code value=hunter2></p><x-pin></x-pin>
    <script>customElements.define("x-pin", class extends HTMLElement { constructor() { super();
      Object.assign(this.attachInternals(), { role: "spinbutton", ariaValueNow: "hunter3" });
      this.attachShadow({ mode: "open" }).innerHTML = "<input type=password value=hunter3>" } })</script>`);
  lacks(page + (await b.type("[maxlength]", "Q")), "hunter", "The page changed");
});

test("a tree drops down from a field that ignores the pointer", async () => {
  await b.open(`${OUT}<div onclick="tree.hidden = false"><input role=combobox readonly style="pointer-events:none"></div>
    <div id=tree role=tree hidden onclick="say('took it')"><div role=treeitem>Pictures</div></div>`);
  has(await choose("input", "Pictures"), "took it");
});

test("an editable block is a field, whatever part of a document it claims to be", async () => {
  has(await b.open("<p contenteditable role=document aria-label=Block></p>"), 'textbox "Block"');
});

test("a code is typed into boxes that have no limit of their own", async () => {
  await b.open(
    `<p oninput="event.target.nextElementSibling?.focus()">${"<input autocomplete=one-time-code style=width:40px>".repeat(4)}</p>`,
  );
  const answer = await b.type("input:first-child", "4829");
  lacks(answer, "The page changed");
  assert.equal(answer.match(/filled/g).length, 4);
});

test("a custom element has the role and the state of its internals", async () => {
  const page =
    await b.open(`<x-switch tabindex=0>Dark</x-switch><script>customElements.define("x-switch", class extends HTMLElement {
    constructor() { super(); const own = Object.assign(this.attachInternals(), { role: "switch", ariaChecked: "false" });
      this.onclick = () => { own.ariaChecked = String(own.ariaChecked != "true") } } })</script>`);
  has(await b.ok("check", { target: refIn(page, 'switch "Dark"') }), 'switch "Dark" checked');
});
