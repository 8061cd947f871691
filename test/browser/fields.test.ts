import { test } from "node:test";
import { has, lacks, OUT, refIn, slow, useBrowser } from "../support/harness.ts";

const b = useBrowser();

test("typing replaces the content, and an empty text clears it", async () => {
  await b.open("<input aria-label=N value=old><textarea>old</textarea>");
  has(await b.type("input", "new"), 'value="new"');
  lacks(await b.type("input", ""), "value=");
  has(await b.type("textarea", "one\ntwo"), 'value="one\\ntwo"');
});

for (const slowly of [false, true]) {
  test(`emoji, CJK and accents are typed ${slowly ? "key by key" : "at once"}`, async () => {
    await b.open("<input>");
    has(await b.type("input", 'é 漢字 👨‍👩‍👧 "q" Z!', { slowly }), 'value="é 漢字 👨‍👩‍👧 \\"q\\" Z!"');
  });
}

test("a rich-text editor's content is replaced", async () => {
  const page = await b.open("<div contenteditable aria-label=Body><p>Old <b>words</b></p><p>More</p></div>");
  const answer = await b.type(refIn(page, 'textbox "Body"'), "Fresh start");
  has(answer, 'value="Fresh start"');
  lacks(answer, "page changed");
});

test("date, time, colour and range inputs take values in their form, and refuse others", async () => {
  await b.open(
    `${OUT}<form onchange="say('changed ' + event.target.value)"><input type=date value=2020-01-01><input type=time><input type=color><input type=range max=10></form>`,
  );
  for (const [type, value] of Object.entries({ date: "2027-03-04", time: "13:45", color: "#ff8800", range: "7" })) {
    has(await b.type(`[type=${type}]`, value), `changed ${value}`);
  }
  has(await b.fails("type", { target: "[type=date]", text: "4 March" }), "YYYY-MM-DD");
  has(await b.ok("snapshot"), "2027-03-04");
  has(await b.type("[type=range]", "99"), "page changed the value", '"10"');
});

test("a masked input is typed into, and its formatting is reported", async () => {
  await b.open(
    `<input onkeydown="if (/^\\d$/.test(event.key)) this.value = (this.value.replace(/\\D/g, '') + event.key).replace(/(\\d{3})(?=\\d)/g, '$1-'); return false">`,
  );
  has(await b.type("input", "5551234"), "changed the format", '"555-123-4"');
});

test("fields that listen only to keys get every key", async () => {
  await b.open(
    `${OUT}<input onkeyup="say(window.keys = (window.keys ?? '') + event.key)"><div tabindex=0 onkeydown="this.append(event.key)">&gt;</div>`,
  );
  has(await b.type("input", "abc"), 'text "abc"');
  has(await b.type("div", "ls"), ">ls");
});

test("a code is spread over its boxes, and stays unread", async () => {
  await b.open(
    `${OUT}<div oninput="event.target.nextElementSibling?.focus(); [...this.children].every((i) => i.value) && say([...this.children].map((i) => i.value).join('') == '4711' ? 'right' : 'wrong')">${"<input maxlength=1>".repeat(4)}</div>`,
  );
  const answer = await b.type("input:first-child", "4711");
  has(answer, "right", "filled");
  lacks(answer, "value=", "page changed");
});

test("disabled and read-only fields, and things that are no fields, fail and keep their value", async () => {
  await b.open(
    "<input id=a disabled value=kept><input id=c readonly value=kept><button>x</button><select><option>x</select>",
  );
  has(await b.fails("type", { target: "#a", text: "no" }), "disabled");
  has(await b.fails("type", { target: "#c", text: "no" }), "read-only");
  has(await b.fails("type", { target: "button", text: "no" }), "not a field");
  has(await b.fails("type", { target: "select", text: "no" }), "browser_select_option");
  lacks(await b.ok("snapshot"), '"no"');
});

test("a value that the page cuts, refuses or resets is never a plain success", async () => {
  await b.open(
    `${OUT}<form onsubmit="say('sent'); return false"><input id=a maxlength=3></form><input id=n type=number><input id=r oninput="setTimeout(() => this.value = '', 100)">`,
  );
  has(await b.type("#a", "abcdef"), "not what was typed", '"abc"');
  has(await b.fails("type", { target: "#n", text: "abc" }), "did not take");
  has(await b.fails("type", { target: "#r", text: "abc" }), "did not take");
  lacks(await b.fails("type", { target: "#a", text: "uvwxyz", submit: true }), "sent");
});

test("nothing is typed when the page keeps the focus elsewhere", async () => {
  await b.open(`<input id=a onfocus="other.focus()"><input id=other>`);
  has(await b.fails("type", { target: "#a", text: "leak" }), "focus");
  lacks(await b.ok("snapshot"), "leak");
});

test("submit presses Enter and follows the navigation", async () => {
  await b.open("<form action=/results><input name=q></form>", { "/results": "<h1>Results</h1>" });
  has(await b.type("input", "tides", { submit: true }), "/results?q=tides", '"Results"');
});

test("a form that the browser will not submit says why", async () => {
  await b.open("<form><input aria-label=Mail required><button>Send</button></form>");
  has(await b.click("button"), "invalid", "fill out this field");
});

test("editing shortcuts work, and a moved focus is reported", async () => {
  await b.open("<input id=a><input aria-label=Second>");
  await b.type("#a", "copy me");
  for (const key of ["Control+a", "Control+x"]) await b.ok("press_key", { key });
  has(await b.ok("press_key", { key: "Tab" }), 'focus: textbox "Second"');
  has(await b.ok("press_key", { key: "ControlOrMeta+V" }), '"Second" value="copy me"');
  has(await b.ok("press_key", { key: "Shift+a" }), '"copy meA"');
  has(await b.fails("press_key", { key: "Hyper+x" }), "Unknown key");
});

test("a focus that moves into a new closed root is reported", async () => {
  await b.open(`<body onkeyup="const d = document.body.appendChild(document.createElement('div'));
    const root = d.attachShadow({ mode: 'closed' }); root.innerHTML = '<input aria-label=Search>'; root.firstChild.focus()">Press a key`);
  has(await b.ok("press_key", { key: "F2" }), 'focus: textbox "Search"');
});

test("options are chosen by label or value, and a wrong one lists the right ones", async () => {
  const page =
    await b.open(`${OUT}<select id=s aria-label=Sea onchange="say('now ' + this.value)"><option value=n>North<option value=b>Baltic<option disabled>Dead</select>
    <select id=m multiple><option>a<option>b<option>c</select><select id=r onchange="this.selectedIndex = 0"><option>x<option>y</select>`);
  has(page, 'combobox "Sea" value="North"', 'option "Baltic"');
  has(await b.ok("select_option", { target: "#s", values: ["Baltic"] }), "now b");
  has(await b.ok("select_option", { target: "#s", values: ["n"] }), "now n");
  has(await b.ok("select_option", { target: "#m", values: ["a", "c"] }), 'value="a, c"');
  has(await b.fails("select_option", { target: "#s", values: ["Red"] }), "no such option", '"Baltic"');
  has(await b.fails("select_option", { target: "#s", values: ["Dead"] }), "disabled");
  has(await b.fails("select_option", { target: "#r", values: ["y"] }), "changed the choice");
});

test("a form is filled in one call, with a list that depends on another", async () => {
  await b.open(
    `<input id=n><input type=checkbox id=c><select id=land onchange="fetch('/towns').then((r) => r.text()).then((t) => town.innerHTML = t)"><option>-<option>Norway</select><select id=town></select>`,
    { "/towns": slow(200, "<option>Oslo<option>Bergen") },
  );
  const fields = [
    ["#n", "Kim"],
    ["#c", true],
    ["#land", "Norway"],
    ["#town", "Bergen"],
  ].map(([target, value]) => ({ target, value }));
  has(await b.ok("fill_form", { fields }), '"Kim"', "checked", 'value="Bergen"');
});

test("a form that fails halfway says how far it got", async () => {
  await b.open("<input id=a><input id=c readonly><input id=d>");
  const answer = await b.fails("fill_form", {
    fields: ["#a", "#c", "#d"].map((target) => ({ target, value: `for ${target}` })),
  });
  has(answer, "read-only", "field 2 of 3", "for #a");
  lacks(await b.ok("snapshot"), "for #d");
});

test("a field that is read-only until it has the focus is typed into", async () => {
  await b.open(`<input readonly onfocus="this.readOnly = false">`);
  has(await b.type("input", "open"), 'value="open"');
});

test("typing that a dialog cuts short says so", async () => {
  await b.open(`<input onkeydown="this.onkeydown = null; alert('Stop')">`);
  has(await b.type("input", "abc", { submit: true }), "cut the typing short", "Enter was not pressed");
  await b.ok("handle_dialog", { accept: true });
});

test("an option is chosen in a list whose entries have no role", async () => {
  await b.open(`${OUT}<div role=combobox aria-expanded=false onclick="this.ariaExpanded = 'true'; list.hidden = false">Pick</div>
    <div id=list hidden style="position:absolute;width:100%" onclick="say('took ' + event.target.textContent)"><div>Oak</div><div>Teak</div></div>`);
  has(await b.ok("select_option", { target: "[role=combobox]", values: ["Teak"] }), "took Teak");
});
