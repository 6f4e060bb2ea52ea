import { expect, test } from "vitest";
import { parseBypass } from "../../src/upstream/bypass.ts";

test.each([
  ["*", "a.example", true],
  ["corp.example", "corp.example", true],
  [".corp.example", "corp.example", true],
  ["*.Corp.example", "git.eu.corp.example", true],
  ["corp.example", "evilcorp.example", false],
  ["corp.example:443", "corp.example", true],
  ["corp.example:80", "corp.example", false],
  ["10.1.2.3", "a.example", true],
  ["10.0.0.0/8:443", "a.example", true],
  ["10.0.0.0/8:80", "a.example", false],
  ["fd00::/8", "a.example", false],
  ["[::ffff:10.1.2.3]:443", "a.example", true],
])("%s against %s:443 at 10.1.2.3 gives %s", (entry, host, bypassed) => {
  expect(parseBypass(entry)?.({ host, port: 443 }, "10.1.2.3")).toBe(bypassed);
});

test.each(["", "a b", "10.0.0.0/33", "http://corp.example", "a.*.example"])("%j is no entry", (entry) => {
  expect(parseBypass(entry)).toBeUndefined();
});
