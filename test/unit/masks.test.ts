import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { defaultSettings } from "../../src/config/settings.ts";
import { Resolver } from "../../src/egress/resolver.ts";
import { Gate } from "../../src/session/guard/gate.ts";
import { Masks } from "../../src/session/masks.ts";
import { holds } from "../support/property.ts";

test("whatever stands around a secret stays as it is, in any script", () =>
  holds(fc.string({ unit: fc.constantFrom(..."İΣςß😀a ") }), fc.string({ unit: "grapheme" }), (before, after) => {
    const masks = new Masks([{ name: "KEY", value: "Σ7-İx9" }]);
    assert.equal(masks.apply(`${before}σ7-İX9${after}`), `${before}{{secret:KEY}}${after}`);
  }));

test("a secret as long as a private key is masked, and so is a long line of Chinese", () => {
  const [key, line] = ["k3y/".repeat(5_000), "港口潮汐".repeat(2_000)];
  const masks = new Masks([{ name: "KEY", value: key }]);
  masks.addTyped([line]);
  assert.equal(masks.apply(`${key} ${line}`), "{{secret:KEY}} {{secret:typed-by-the-user}}");
});

test("a secret is found inside longer base64, as in a Basic header", () => {
  const masks = new Masks([{ name: "KEY", value: "correct horse" }]);
  for (const user of ["a", "ab", "abc"])
    assert.match(masks.apply(btoa(`${user}:correct horse!`)), /^.{0,8}\{\{secret:KEY\}\}.{0,4}$/);
});

test("a long paste does not unmask what was typed before or after it", () => {
  const masks = new Masks([]);
  masks.addTyped(["hunter22"]);
  for (const paste of "abc")
    masks.addTyped([Array.from({ length: 5_000 }, (_, at) => `${paste} line ${at}`).join("\n")]);
  masks.addTyped(["swordfish"]);
  assert.doesNotMatch(masks.apply("hunter22 swordfish"), /hunter|sword/);
});

test("typed text spoils neither a ref nor our own wording", () => {
  const masks = new Masks([]);
  masks.addTyped(["1234", "user"]);
  assert.equal(masks.applyToLine('- link "1234" [e1234]'), '- link "{{secret:typed-by-the-user}}" [e1234]');
  assert.doesNotMatch(masks.apply("[e1234]"), /1234/);
  assert.equal(masks.named("The user has it"), "The user has it");
});

test("a request whose name does not resolve is not let through for the proxy to try again", async () => {
  const failing = new Resolver(() => Promise.reject(Object.assign(new Error("no"), { code: "EAI_AGAIN" })));
  const gate = new Gate(defaultSettings("/nowhere"), { approver: () => undefined, mask: String }, failing);
  assert.equal(await gate.permits({ url: "https://flaky.test/", navigation: true }), false);
});

test("a secret of several lines is masked however they are indented", () => {
  const masks = new Masks([{ name: "KEY", value: "first-half\r\nsecond-half\n" }]);
  assert.doesNotMatch(masks.apply("key: |\n  first-half\n  second-half"), /half/);
});
