import { BlockList, isIP } from "node:net";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { canonicalHost, formatAuthority, parseAuthority } from "../../src/http/authority.ts";
import { classifyAddress, inRanges, parseRange } from "../../src/policy/addresses.ts";
import { compileHostPattern } from "../../src/policy/host-pattern.ts";
import { pieces } from "./text.ts";

const HOSTILE = ["@", "%2e", "%", " ", "\t", "\n", "\0", "/", "\\", "#", "?", "\u212a", "\u3002", "*"];
const authorities = fc.oneof(
  pieces(["a", "B", "-", "_", ".", ".", "example", "0", "1", "08", "0x", "7f", "256", ":", ":443", ...HOSTILE]),
  pieces(["::", ":", "1", "0", "ffff:", "FFFF:", "7f00:", "1.2.3.4", "%eth0", "]", "a"]).map((text) => `[${text}]`),
  fc.ipV4Extended(),
  fc.ipV6().map((address) => `[${address}]:8443`),
);

test("an accepted authority has one spelling, and a URL parser finds the same host in it", async () => {
  const property = fc.property(authorities, (text) => {
    const authority = parseAuthority(text, 443);
    if (!authority) return;
    expect(HOSTILE.filter((piece) => text.includes(piece))).toEqual([]);
    expect(canonicalHost(authority.host)).toBe(authority.host);
    expect(parseAuthority(formatAuthority(authority))).toEqual(authority);
    expect(parseAuthority(text.toUpperCase(), 443)).toEqual(authority);
    expect(new URL(`https://${formatAuthority(authority)}`).host).toBe(formatAuthority(authority, "https"));
  });
  await fc.assert(property, { seed: 1, numRuns: 5000 });
});

const octet = fc.nat(255);
const ipv4 = fc.tuple(
  fc.oneof(fc.constantFrom(0, 10, 100, 127, 169, 172, 192, 224, 255), octet),
  fc.oneof(fc.constantFrom(16, 64, 168, 254), octet),
  octet,
  octet,
);

test("an IPv4 address is judged by its value, however it is spelt or wrapped", async () => {
  const property = fc.property(ipv4, ([a, b, c, d]) => {
    const plain = `${a}.${b}.${c}.${d}`;
    const value = ((a * 256 + b) * 256 + c) * 256 + d;
    const groups = `${(value >>> 16).toString(16)}:${(value & 0xffff).toString(16)}`;
    const octal = [a, b, c, d].map((part) => `0${part.toString(8)}`).join(".");
    const spellings = [`${value}`, `0X${value.toString(16)}`, octal, `${a}.${value & 0xffffff}`, `${plain}.`];
    for (const text of [...spellings, `::ffff:${plain}`, `0:0:0:0:0:FFFF:${groups}`]) {
      expect(canonicalHost(text), text).toBe(plain);
    }
    for (const text of [`::ffff:${plain}`, `64:ff9b::${plain}`, `2002:${groups}::1`, `::${groups}`]) {
      expect(classifyAddress(canonicalHost(text) ?? ""), text).toBe(classifyAddress(plain));
    }
    if (a === 0 || a === 127 || a >= 224 || (a === 169 && b === 254)) expect(classifyAddress(plain)).toBe("blocked");
  });
  await fc.assert(property, { seed: 2, numRuns: 1000 });
});

test("a range holds the same addresses as it does for node:net", async () => {
  const v4 = ipv4.map((parts) => parts.join("."));
  const v6 = fc
    .array(fc.constantFrom("1", "8000", "fd00", "ffff"), { minLength: 8, maxLength: 8 })
    .map((parts) => parts.join(":"));
  const cases = fc.oneof(fc.tuple(v4, fc.nat(32), v4), fc.tuple(v6, fc.nat(128), v6));
  const property = fc.property(cases, ([base, length, address]) => {
    const family = isIP(base) === 4 ? "ipv4" : "ipv6";
    const reference = new BlockList();
    reference.addSubnet(base, length, family);
    expect(inRanges(address, [parseRange(`${base}/${length}`)!])).toBe(reference.check(address, family));
  });
  await fc.assert(property, { seed: 3, numRuns: 2000 });
});

test("a wildcard never matches outside its domain", async () => {
  const hosts = pieces(["a", "bad", ".", ".", "-", "shop", ".shop.example", "shop.example", "shopxexample"], 5);
  const [one, many] = ["*.shop.example", "**.shop.example"].map(compileHostPattern);
  const property = fc.property(hosts, (text) => {
    const host = canonicalHost(text);
    if (host === undefined) return;
    const inside = host.endsWith(".shop.example");
    expect([one.matches(host), many.matches(host)]).toEqual([inside && host.split(".").length === 3, inside]);
  });
  await fc.assert(property, { seed: 4, numRuns: 3000 });
});
