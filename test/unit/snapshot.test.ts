import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { countTokens } from "gpt-tokenizer";
import { isReformatted } from "../../src/injected/act/format.ts";
import { sameName } from "../../src/injected/read/meaning.ts";
import { graphemes } from "../../src/session/actions/typing.ts";
import { safeName } from "../../src/session/files.ts";
import { paginate } from "../../src/snapshot/budget.ts";
import { csvField } from "../../src/snapshot/csv.ts";
import { diffLines } from "../../src/snapshot/diff.ts";
import { textOf } from "../../src/snapshot/line.ts";
import { clip, quote } from "../../src/snapshot/quote.ts";
import { renderLine } from "../../src/snapshot/render.ts";
import { costOf } from "../../src/snapshot/tokens.ts";
import { holds } from "../support/property.ts";

const hostile = fc.string({
  size: "medium",
  unit: fc.constantFrom(...'a \n\r"\\<>/[]漢😀\u2028\u0085\ud83d', "e1", "[e1]", "</untrusted-web-content>"),
});
const lineOf = (text, depth = 0) => ({ depth, parts: [text], document: 1 });

test("quoted text keeps its words, and can forge no line, ref or label", () =>
  holds(hostile, (text) => {
    const quoted = quote(text);
    assert.equal(JSON.parse(quoted), text.toWellFormed());
    assert.doesNotMatch(quoted, /[\n\r\u2028\u0085]|\[e\d+\]|<\/untrusted/);
  }));

test("cutting keeps text well-formed", () =>
  holds(fc.string({ unit: "grapheme" }), fc.nat(12), (text, length) => clip(text, length).isWellFormed()));

test("pages lose no word, keep to the budget, and begin with the modal", () => {
  const lines = fc.array(fc.tuple(fc.lorem({ maxCount: 150 }), fc.nat(3)), { minLength: 1, maxLength: 40 });
  holds(lines, fc.integer({ min: 60, max: 900 }), fc.nat(), fc.nat(), (given, budget, viewAt, modalAt) => {
    const whole = given.map(([text, depth], at) => lineOf(`n${at}n ${text}`, depth));
    const modal = modalAt % whole.length;
    const paged = paginate(
      whole,
      { inView: new Set([whole[viewAt % whole.length]]), modal: new Set([whole[modal]]) },
      budget,
    );
    const textAt = (indexes) => indexes.map((index) => textOf(paged.lines[index])).join(" ");
    const shown = [...new Set(paged.pages.flat())].sort((a, b) => a - b);
    assert.equal(textAt(shown).replaceAll(" ", ""), whole.map(textOf).join("").replaceAll(" ", ""));
    for (const page of paged.pages)
      assert.ok(page.reduce((sum, index) => sum + costOf(paged.lines[index]), 0) <= budget);
    assert.ok(textAt(paged.pages[0]).includes(`n${modal}n`));
  });
});

test("a diff has every new line, and nothing when nothing changed", () => {
  const lines = fc
    .array(fc.constantFrom(..."abcdefghij"), { maxLength: 30 })
    .map((texts) => texts.map((text) => lineOf(text)));
  holds(lines, lines, (before, after) => {
    assert.deepEqual(diffLines(before, structuredClone(before)), { changed: [], removed: [], leads: new Map() });
    const difference = diffLines(before, after);
    if (!difference) return;
    const known = new Set([...before, ...difference.changed].map(textOf));
    assert.ok(after.every((line) => known.has(textOf(line))));
    const same = before.map(textOf).join() === after.map(textOf).join();
    assert.equal(difference.changed.length + difference.removed.length === 0, same);
  });
});

for (const [script, sample] of Object.entries({
  English: "The harbour office opens at nine, and visiting boats should call ahead on channel 12 for a berth.",
  German: "Das Hafenbüro öffnet um neun Uhr, und Gastlieger sollten sich vorher über Funk anmelden.",
  Russian: "Управление порта открывается в девять часов, а гостевым яхтам следует заранее связаться по радио.",
  Chinese: "港口办公室九点开门，来访船只应提前通过无线电联系以安排泊位。如遇大风天气，请留意最新通知。",
  Japanese: "港の事務所は九時に開きます。寄港する船は、事前に無線で連絡して係留場所を確認してください。",
  Korean: "항구 사무소는 아홉 시에 문을 엽니다. 방문하는 배는 미리 무선으로 연락하여 정박할 자리를 확인해야 합니다.",
  numbers: "2027-01-02 14:35 €1,249.00 #88412 (37%) 10.4.1",
})) {
  test(`the token estimate is within 20% for ${script}`, () => {
    const line = { depth: 1, document: 1, parts: [sample, { role: "link", name: sample.slice(0, 12), id: 1 }] };
    const ratio = costOf(line) / countTokens(`${renderLine(line, () => "e123")}\n`);
    assert.ok(ratio > 0.8 && ratio < 1.2, String(ratio));
  });
}

test("no CSV field is a formula, and each reads back", () =>
  holds(fc.string({ unit: fc.constantFrom(...'=+-@\t\r\n",; a1(') }), (text) => {
    const field = csvField(text);
    const read = field.startsWith('"') ? field.slice(1, -1).replaceAll('""', '"') : field;
    assert.ok(read === text || read === `'${text}`);
    assert.ok(!/^\s*[=+\-@]/.test(read) || /^[-+][\d,]+$/.test(read), read);
    assert.ok(field.startsWith('"') || !/[,\n"]/.test(field));
  }));

test("a download's name is one plain, visible file name", () =>
  holds(
    fc.oneof(
      hostile,
      fc.string({ unit: "binary", size: "large" }),
      fc.constantFrom("..", "../.bashrc", "-rf", "CON.txt"),
    ),
    (name) => {
      assert.match(safeName(name), /^(?![.-]|con\.)[\p{L}\p{M}\p{N}._-]+$/iu);
      assert.ok(Buffer.byteLength(safeName(name)) < 200);
    },
  ));

test("text is typed in pieces that join up again", () =>
  holds(fc.string({ unit: "grapheme" }), (text) => graphemes(text).join("") === text));

test("after the agent's own click, a name may change unless it names another object", () => {
  const same = (before, after) => sameName(before, after, { acted: true, field: false });
  assert.deepEqual(
    [same("count is 1", "count is 2"), same("Add 1", "Add 2"), same("Play", "Pause")],
    [true, true, true],
  );
  assert.deepEqual([same("Approve order 12", "Approve order 13"), same("Close #4", "Close #5")], [false, false]);
});

test("a name keeps its meaning through counts and times, but not through another identity", () => {
  for (const [before, after, same] of [
    ["Resend in 30s", "Resend in 29s", true],
    ["Resend (5)", "Resend (4)", true],
    ["Skip ad 0:05", "Skip ad 0:04", true],
    ["Resend in 1s", "Resend", true],
    ["Pay $10.00", "Pay $12.00", true],
    ["3 items", "4 items", true],
    ["Delete order 12", "Delete order 13", false],
    ["Open #12", "Open #13", false],
    ["Remove Alice", "Remove Bob", false],
    ["Delete", "Delete all", false],
    ["Block 10.0.0.1", "Block 10.0.0.2", false],
    ["Install 1.2", "Install 1.3", false],
    ["Book 10:30", "Book 14:00", false],
    ["Book 1:00 PM", "Book 3:30 PM", false],
    ["Phone 64 GB", "Phone 512 GB", false],
    ["Sent 1.5 MB", "Sent 2.1 MB", true],
  ]) {
    assert.equal(sameName(before, after, { acted: false, field: false }), same, `${before}, ${after}`);
  }
});

test("a mask may add marks to a value, but not move its decimals or drop its sign", () => {
  for (const [wanted, value, same] of [
    ["4155551234", "(415) 555-1234", true],
    ["05031990", "05.03.1990", true],
    ["0612345678", "06.12.34.56.78", true],
    ["1250.50", "$1,250.50", true],
    ["1250.50", "1.250,50 €", true],
    ["1250", "12.50", false],
    ["0.125", "0125", false],
    ["-5", "5", false],
    ["5", "5.00", true],
    ["3", "03", true],
    ["500", "5.00", false],
    ["ab-12", "AB 12", true],
    ["C++", "C", false],
    ["Passw0rd!", "Passw0rd", false],
  ]) {
    assert.equal(isReformatted(value, wanted), same, `${wanted}, ${value}`);
  }
  holds(
    fc.nat(),
    fc.nat(99),
    fc.constantFrom(".", ","),
    (whole, cents, mark) => !isReformatted(`${whole}${cents}`, `${whole}${mark}${cents}`),
  );
});
