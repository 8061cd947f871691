/** Whether an answer is true, and enough to go on from. */
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { has, lacks, ON_FIREFOX, OUT, tempFolder, useBrowser } from "../support/harness.ts";
import { until } from "../support/processes.ts";

const uploads = tempFolder();
const b = useBrowser(["--caps", "evaluate,upload"], {
  config: `browser: { upload_dirs: [${JSON.stringify(uploads)}] }`,
});
const removedIn = (answer) => answer.split("removed:")[1] ?? "";

test("a password that loses its last mark is not submitted", async () => {
  await b.open(`${OUT}<form onsubmit="say('sent'); return false"><input type=password maxlength=8></form>`);
  lacks(await b.fails("type", { target: "input", text: "Passw0rd!", submit: true }), '"sent"', "Passw");
});

test("a date that the page resets is a failure", async () => {
  await b.open(`<input id=day type=date><select id=trip onchange="day.value = ''"><option>a<option>b</select>`);
  has(await b.fill("fails", { day: "2027-01-02", trip: "b" }), "did not take the value");
});

test("a choice that opens a dialog is not said to have done nothing", async () => {
  await b.open(`<select onchange="confirm('Change plan?')"><option>a<option>b</select>`);
  has(await b.ok("select_option", { target: "select", values: ["b"] }), "Change plan?");
  has(await b.ok("handle_dialog", { accept: true }), 'value="b"');
});

test("a form takes values that it already has, and a radio button that another replaces", async () => {
  await b.open(`<select id=land onchange="town.value = ''"><option>US<option>CA</select><input id=town value=Boston>
    <input id=one type=radio name=r checked><input id=two type=radio name=r>`);
  await b.fill("ok", { land: "US", one: "false", two: "true" });
  has(await b.ok("snapshot"), "Boston");
  has(await b.fill("fails", { two: "false" }), "Check another of its group");
});

test("the line that went is named, not one that was reworded or moved", async () => {
  await b.open(`<p id=fault>Card declined</p><p id=state>Status: open</p><ul id=list><li>one<li>two<li>three</ul>
    <button onclick="fault.remove(); state.textContent = 'Status: closed'; list.append(list.firstChild)">Go</button>`);
  const removed = removedIn(await b.click("button"));
  has(removed, "Card declined");
  lacks(removed, "Status", "one");
});

const CARDS = ["Apple", "Pear", "Plum"].map(
  (name) => `<li><b>${name}</b><p id=${name}>In stock</p><button>Remove</button>`,
);

test("a change to one of many like lines says which", async () => {
  await b.open(`<ul>${CARDS.join("")}</ul><a href=# onclick="Pear.textContent = 'Sold out'; return false">Buy</a>`);
  const answer = await b.click("a");
  has(answer, 'after text "Pear":\n- text "Sold out"');
  lacks(answer, "Apple", "Plum");
});

test("buttons of one name come with their words in a search and among the controls", async () => {
  await b.open(`<p>Unrelated</p><ul>${CARDS.join("")}</ul>`);
  for (const answer of [await b.ok("find", { text: "Remove" }), await b.ok("snapshot", { interactive: true })]) {
    assert.match(answer, /Apple.*Remove.*Pear.*Remove.*Plum.*Remove/s);
    lacks(answer, "Unrelated");
  }
});

test("a change back to the last whole reading is told, if a search saw the page otherwise", async () => {
  await b.open(
    `${OUT}<button onclick="say('Idle')">Stop</button><script>say("Idle");
    new EventSource("/run").onmessage = () => { say("Running"); fetch("/ran") }</script>`,
    {
      "/run": (_, response) => {
        b.stream = response.writeHead(200, { "content-type": "text/event-stream" });
        b.stream.flushHeaders();
      },
    },
  );
  await until(() => b.stream);
  b.stream.write("data: go\n\n");
  await until(() => b.site.requests.includes("GET /ran"));
  has(await b.ok("find", { text: "Running" }), "1 matching");
  has(await b.click("button"), '"Idle"');
});

test("the advice for the next page keeps the call's arguments", async () => {
  await b.open("<p>A line of words</p>".repeat(200));
  has(await b.ok("snapshot", { maxTokens: 300 }), "the same arguments and page=2");
});

test("a wait is not met by numbers that only lie side by side, or by an option that does not show", async () => {
  await b.open("<p>Step 1</p><p>0 errors</p><select><option>Pending<option>Complete</select>");
  for (const text of ["Step 10", "Complete"]) has(await b.fails("wait_for", { text, time: 0.1 }), "had not appeared");
});

test("a saved table has the words that show, and no span outlasts its group", async () => {
  await b.open(`<table><tr><th>Task<th>Paid<th>Done
    <tbody><tr><td rowspan=9><a href=/1 aria-label="Open Fix bug in a window">Fix bug</a>
      <td><label><input type=checkbox>Invoice 7</label>
      <td><label><input type=radio name=r>Yes</label><label><input type=radio name=r checked>No</label>
    <tbody><tr><td>Rest<td>b<td>c</table>`);
  const path = /to (\S+)/.exec(await b.ok("snapshot", { filename: "tasks.csv" }))[1];
  has(readFileSync(path, "utf8"), "\nFix bug,Invoice 7,No\r\nRest,b,c");
});

test("a log's filter goes by the whole text, before it is quoted or cut", async () => {
  await b.open(`<script>console.log('{"state":"failed"}'); fetch("/api?" + "a=b&".repeat(80) + "op=Cart")</script>`);
  has(await b.ok("console_messages", { filter: '"state":"failed"' }), "failed");
  has(await b.ok("network_requests", { filter: "op=Cart" }), "/api?");
  has(await b.ok("network_requests", { filter: "nothing" }), "No requests match the filter");
});

test("a script's sets, maps and errors can be read", async () => {
  await b.open("");
  const result = await b.ok("evaluate", { function: "() => [new Set([1]), new Map([[2, 3]]), new Error('no')]" });
  has(result, '[[1],[[2,3]],{"name":"Error","message":"no"}]');
});

test("a key that needs Shift is pressed with it", async () => {
  await b.open(`${OUT}<script>onkeydown = ({ key, shiftKey }) => say(key + shiftKey)</script>`);
  has(await b.ok("press_key", { key: "?" }), "?true");
});

test("an upload fails where a person's would", async () => {
  writeFileSync(join(uploads, "note.txt"), "x");
  await b.open("<input id=off type=file disabled><input id=on type=file>");
  has(await b.fails("file_upload", { target: "#off", paths: ["note.txt"] }), "disabled");
  has(await b.fails("file_upload", { target: "#on" }), "No chooser is open");
});

test("highlighted code keeps its lines and its indentation", async () => {
  const page = await b.open(`<pre onclick=";"><i>a:</i>\n<i>  </i><i>b: 1</i>\n<i>c: 2</i></pre>
    <pre><div>if x:</div><div><i>    </i>y()</div></pre><p>   Plain</p>`);
  has(page, String.raw`"a:\n  b: 1\nc: 2"`, '"    y()"', '"Plain"');
});

test("a result that is drawn twice is not said to have gone", async () => {
  await b.open(`<div id=box></div><div id=more></div><button onclick="const draw = () => box.innerHTML = '<p>Result 42</p>';
    draw(); for (let n = 0; n < 25; n++) more.append(document.createElement('i')); setTimeout(draw, 50)">Run</button>`);
  lacks(await b.click("button"), "appeared and went");
});

test("options that change come with their list", async () => {
  await b.open(`<select id=from size=4 aria-label=Free><option>One<option>Two</select>
    <button onclick="to.append(from.options[0])">Take</button><select id=to size=4 aria-label=Taken></select>`);
  assert.match(await b.click("button"), /"Free".*"Two".*"Taken".*"One"/s);
});

test("no part of a long value shows where the browser has cut it", async () => {
  await b.open(`<script>console.log({ key: "s3cr3t".repeat(30) }); Promise.reject({ why: "quota" })</script>`);
  const logged = await b.ok("console_messages");
  assert.doesNotMatch(logged, /[s3crt]…/);
  has(logged, ON_FIREFOX ? "key" : "why: quota");
});
