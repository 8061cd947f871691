import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { classify, knownAddresses } from "../../src/policy/address.ts";
import { masker } from "../../src/policy/mask.ts";
import { parseUrl, placeOf } from "../../src/policy/place.ts";
import { redactBody, redactUrl } from "../../src/policy/redact.ts";
import { catches, covers, parsePattern, parseRule, RuleError, ruleFor } from "../../src/policy/rule.ts";
import { judge } from "../../src/policy/verdict.ts";
import { holds } from "../support/property.ts";

for (const [kind, addresses] of Object.entries({
  public: "8.8.8.8 172.32.0.1 100.128.0.1 2606:4700::1 ::ffff:8.8.8.8 64:ff9b::808:808 2002:808:808::",
  loopback: "127.0.0.1 127.255.0.9 ::1 ::ffff:127.0.0.1",
  private:
    "10.0.0.1 172.16.0.1 192.168.1.1 100.64.0.1 192.0.0.8 192.0.2.1 198.18.0.1 198.51.100.1 203.0.113.1 192.88.99.1 fc00::1 fec0::1 2001:db8::1 2001::f7f7:f7f7 100::1 3fff::1 5f00::1 64:ff9b::7f00:1 64:ff9b:1::1 2002:a00:1:: ::a00:1 ::ffff:0:a00:1",
  forbidden:
    "0.0.0.0 0.1.2.3 169.254.169.254 100.100.100.200 168.63.129.16 224.0.0.1 240.0.0.1 255.255.255.255 :: fe80::1 ff02::1 fd00:ec2::254 64:ff9b::a9fe:a9fe 2002:a9fe:a9fe:: 2001::5601:5601",
})) {
  test(`${kind} addresses are told as such`, () => {
    for (const address of addresses.split(" ")) assert.equal(classify(address), kind, address);
  });
}

const octet = fc.oneof(fc.constantFrom(0, 10, 127, 169, 254, 172, 16, 192, 168, 100), fc.nat(255));
const ipv4 = fc.tuple(octet, octet, octet, octet);

test("every spelling of an IPv4 address has its class, and no translation of a guarded one is public", () =>
  holds(ipv4, (bytes) => {
    const dotted = bytes.join(".");
    const number = bytes.reduce((sum, byte) => sum * 256 + byte, 0);
    const spellings = [
      number,
      `0x${number.toString(16)}`,
      bytes.map((byte) => `0${byte.toString(8)}`).join("."),
      `${dotted}.`,
      `[::ffff:${dotted}]`,
    ];
    for (const host of spellings) assert.deepEqual(knownAddresses(placeOf(`http://${host}/`).host), [dotted]);
    const halves = `${(number >>> 16).toString(16)}:${(number & 0xffff).toString(16)}`;
    for (const translated of [`64:ff9b::${halves}`, `2002:${halves}::1`, `::ffff:0:${halves}`]) {
      assert.equal(classify(translated), classify(dotted) === "loopback" ? "private" : classify(dotted));
    }
  }));

test("rules match what they name", () => {
  for (const [pattern, url, expected] of [
    ["https://a.test/*", "https://a.test", true],
    ["https://a.test/*", "http://a.test/", false],
    ["https://a.test/*", "https://a.test:8443/", false],
    ["https://a.test/*", "https://a.test.evil.test/", false],
    ["https://a.test/*", "https://a.test@evil.test/", false],
    ["https://a.test/*", "wss://a.test/socket", true],
    ["a.test", "http://a.test:3000/x", true],
    ["http://localhost:*", "http://localhost:5173/", true],
    ["*.a.test", "https://x.y.a.test/", true],
    ["*.a.test", "https://a.test/", false],
    ["192.168.*", "http://192.168.1.2/", true],
    ["192.168.*", "http://192.168.evil.test/", false],
    ["bücher.test", "https://xn--bcher-kva.test/", true],
    ["[0:0::1]:3000", "http://[::1]:3000/", true],
    ["a.test/app/*", "http://a.test/app", true],
    ["a.test/app/*", "http://a.test/apple", false],
    ["a.test/app/*", "http://a.test/app/..%2Fadmin", false],
    ["a.test/app/*", "http://a.test/x?/app/", false],
    ["a.test/s?q=*", "http://a.test/s?q=1", true],
    ["a.test/s?q=*", "http://a.test/s", false],
  ]) {
    assert.equal(covers(parsePattern(pattern), placeOf(url)), expected, `${pattern} on ${url}`);
  }
});

test("malformed rules are refused", () => {
  for (const text of [
    "a.test",
    "Browser()",
    "Browser(ftp://a)",
    "Browser(a.test*)",
    "Browser(a:99999)",
    "Browser(u@a.test)",
    "Browser(a b)",
    "Browser(a.test",
    "Bash(a.test)",
  ]) {
    assert.throws(() => parseRule(text), RuleError, text);
  }
});

const word = fc.stringMatching(/^[a-w][a-z]{0,7}$/);
const flips = fc.infiniteStream(fc.boolean());

test("no spelling of a URL dodges a deny", () =>
  holds(word, word, flips, (name, folder, stream) => {
    const maybe = (text) => (stream.next().value ? text : "");
    const recased = (text) => text.replace(/./g, (letter) => maybe(letter.toUpperCase()) || letter);
    const encoded = (text) => text.replace(/./g, (letter) => maybe(`%${letter.charCodeAt(0).toString(16)}`) || letter);
    const lead = maybe("/x/..") + maybe("/.") + maybe("/") + maybe("/x/%2e%2e") + maybe("/x/..;");
    const url = `${recased("https")}://${maybe("u:p@")}${encoded(recased(name))}.test${maybe(".")}${maybe(":443")}${lead}/${encoded(recased(folder))}${maybe(";a")}${maybe("/y")}${maybe("?q")}${maybe("#f")}`;
    assert.ok(catches(parsePattern(`https://${name}.test/${folder}/*`), placeOf(url)), url);
  }));

test("a star in the host never reaches into the path, the query or the user info", () =>
  holds(word, fc.constantFrom("/", "/?", "/#", "\\", "/@", ":80/"), (name, separator) => {
    for (const url of [`http://evil.example${separator}x.${name}.test/`, `http://x.${name}.test@evil.example/`]) {
      assert.ok(!covers(parsePattern(`http://*.${name}.test/*`), placeOf(url)), url);
    }
  }));

test("the rule for a URL covers it", () => holds(fc.webUrl(), (url) => covers(ruleFor(placeOf(url)), placeOf(url))));

const policy = (lists) => ({ allow: [], ask: [], deny: [], unlisted: "allow", allowLocal: false, ...lists });

test("deny beats ask, ask beats allow, and nothing opens a forbidden address", () =>
  holds(ipv4, fc.subarray(["allow", "ask", "deny"]), (bytes, lists) => {
    const place = placeOf("http://site.test/");
    const kind = classify(bytes.join("."));
    const { kind: verdict } = judge(policy(Object.fromEntries(lists.map((list) => [list, [ruleFor(place)]]))), place, [
      bytes.join("."),
    ]);
    assert.equal(verdict, kind === "forbidden" ? "deny" : (lists.at(-1) ?? (kind === "public" ? "allow" : "ask")));
  }));

test("a wildcard for all sites opens only public addresses, and --allow-local only loopback", () =>
  holds(ipv4, fc.constantFrom("*", "http://*", "*://*:*/*", "*.com"), fc.boolean(), (bytes, pattern, allowLocal) => {
    const kind = classify(bytes.join("."));
    const verdict = judge(policy({ allow: [parsePattern(pattern)], allowLocal }), placeOf("http://site.com/"), [
      bytes.join("."),
    ]);
    assert.equal(verdict.kind === "allow", kind === "public" || (allowLocal && kind === "loopback"));
  }));

test("a bare host becomes a URL as in an address bar", () => {
  const hrefs = ["example.com/a", "localhost:3000", "10.0.0.1", "app.test:8080/x"].map((given) => parseUrl(given).href);
  assert.deepEqual(hrefs, [
    "https://example.com/a",
    "http://localhost:3000/",
    "http://10.0.0.1/",
    "http://app.test:8080/x",
  ]);
  for (const given of ["/relative", "two words", " JavaScript:alert(1)", "http://"])
    assert.throws(() => parseUrl(given), given);
});

test("credentials and tokens are redacted, and ordinary values are not", () => {
  assert.equal(
    redactUrl("https://u:p@a.test/x?q=tide&accessToken=1&author=kim#id_token=2"),
    "https://REDACTED@a.test/x?q=tide&accessToken=REDACTED&author=kim#id_token=REDACTED",
  );
  const failure = '{"code":"BAD_EMAIL","statusCode":422,"discarded":3}';
  assert.equal(redactBody(failure, true), failure);
  assert.doesNotMatch(redactBody('{"code":"482913","giftcard":"77","status_code_token":"x"}'), /482913|77|"x"/);
  assert.equal(redactUrl(`https://a.test/?v=${"a1".repeat(20)}`), "https://a.test/?v=REDACTED");
  assert.equal(
    redactBody('{"user": "kim", "password": "a\\"b", "pin": 1234}'),
    '{"user": "kim", "password": "REDACTED", "pin": "REDACTED"}',
  );
});

test("a secret is masked as typed and as encoded, and masking twice changes nothing", () =>
  holds(
    fc.string({ minLength: 3, unit: "grapheme" }).map((text) => `Z9${text}9Z`),
    (value) => {
      const mask = masker([{ name: "KEY", value }]);
      for (const shown of [value, encodeURIComponent(value), JSON.stringify(value).slice(1, -1)]) {
        assert.equal(mask(mask(`<${shown}>`)), "<{{secret:KEY}}>");
      }
    },
  ));
