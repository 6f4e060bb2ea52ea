import { expect, test } from "vitest";
import { formatAuthority, parseAuthority } from "../../src/http/authority.ts";

test.each([
  ["API.Shop.Example.", "api.shop.example:443"],
  ["under_score.example:8443", "under_score.example:8443"],
  ["0x7F.1", "127.0.0.1:443"],
  ["2130706433:80", "127.0.0.1:80"],
  ["010.0.0.1", "8.0.0.1:443"],
  ["[0:0:0:0:0:0:0:1]", "[::1]:443"],
  ["[::FFFF:10.0.0.1]:1", "10.0.0.1:1"],
])("%s is %s", (text, canonical) => {
  const authority = parseAuthority(text, 443);
  expect(authority && formatAuthority(authority)).toBe(canonical);
});

test.each([
  "",
  ".",
  ".a.example",
  "a..example",
  "a.example..",
  "a b",
  "a\0b",
  "a%2eb",
  "u@a.example",
  "a.example/",
  "[a.example]",
  "[1.2.3.4]",
  "::1",
  "[fe80::1%25eth0]",
  "a:",
  "a:0",
  "a:65536",
  "a:+1",
  "1.2.3.4.5",
  "256.0.0.1",
  // The Kelvin sign, whose lower case is an ASCII k.
  "\u212a.example",
  `${"a".repeat(64)}.example`,
])("%j is no authority", (text) => {
  expect(parseAuthority(text, 443)).toBeUndefined();
});
