import { expect, test } from "vitest";
import { Summary } from "../../src/confine/summary.ts";
import { type Cause, refuse } from "../../src/http/refusal.ts";
import { Trace } from "../../src/http/trace.ts";

function summarise(...attempts: { path?: string; cause?: Cause }[]) {
  const summary = new Summary();
  for (const { path = "/", cause } of attempts) {
    const trace = new Trace("request", { address: "127.0.0.1", port: 1, sandboxId: "test" }, summary);
    Object.assign(trace, { authority: { host: "shop.example", port: 443 }, method: "GET", path });
    trace.end(cause && refuse({ cause, status: 403, error: "x", detail: "why", hint: "# the remedy" }));
  }
  return summary.lines("audit.jsonl", "sallyport learn");
}

test("says nothing when all went through, or the command only hung up", () => {
  expect(summarise({}, { cause: "disconnect" })).toEqual([]);
});

test("stays short, with the commonest first, and counts what it leaves out", () => {
  const once = Array.from({ length: 3000 }, (_, index) => ({ path: `/${index}`, cause: "rule" as const }));
  const lines = summarise(...once, { path: "/7", cause: "rule" });
  expect(lines).toHaveLength(11);
  expect(lines[1]).toBe("  refused GET shop.example:443/7: why (2 times)");
  expect(lines.slice(-2)).toEqual(["  and 2992 more", expect.stringContaining("sallyport learn")]);
});

test("gives the remedy, and not learn, where more rules would not help", () => {
  expect(summarise({ cause: "upstream" }).slice(1)).toEqual([
    "  failed GET shop.example:443/: why",
    "    the remedy",
    "The audit log has the details: audit.jsonl",
  ]);
});

test("the command's text cannot drive the terminal", () => {
  expect(summarise({ path: "/\u001b[2J\nforged", cause: "rule" }).join("")).not.toMatch(/\p{Cc}/u);
});
