import { expect, test } from "vitest";
import { noteEvents } from "../../src/audit/note-events.ts";
import { noticeEvent } from "../../src/audit/notice-events.ts";
import { SHORTHAND } from "../../src/audit/shorthand.ts";
import { printable } from "../../src/audit/text.ts";
import { decisionEvent, endEvent } from "../../src/audit/trace-events.ts";
import { CREDENTIAL, HOSTILE, makeRefusal, makeTrace, stageNote } from "./fixtures.ts";

const nobody = { decided() {}, noted() {}, ended() {} };
const trace = (facts = {}) => makeTrace(nobody, facts);
const decision = (facts = {}) => decisionEvent(trace(facts), undefined, undefined);
const failedOpen = noteEvents(
  trace({ caller: undefined }),
  stageNote({ outcome: "fail_open", code: "middleware_timeout" }),
);

test.each([
  [
    decision({ kind: "connect" }),
    "NET:OPEN [INFO] ALLOWED /usr/bin/curl(412) -> api.shop.example:443 [policy:shop engine:l4]",
  ],
  [
    decisionEvent(trace({ caller: undefined }), [CREDENTIAL as never], undefined),
    "HTTP:GET [INFO] ALLOWED GET https://api.shop.example/notes [policy:shop engine:l7] [injected:shop]",
  ],
  [
    decision({ caller: undefined, method: "PUT", refusal: makeRefusal() }),
    "HTTP:PUT [MED] DENIED PUT https://api.shop.example/notes [policy:shop engine:l7] [reason:no rule allows it]",
  ],
  [
    endEvent(trace({ caller: undefined, status: 200, bytesIn: 9, milliseconds: 12.3 })),
    "HTTP:GET [INFO] ENDED GET https://api.shop.example/notes [status:200 sent:0 received:9 ms:12]",
  ],
  [
    decision({ kind: "connect", caller: undefined, refusal: makeRefusal("upstream", { detail: "no such host" }) }),
    "NET:FAIL [LOW] FAILED api.shop.example:443 [policy:shop engine:l4] [reason:no such host]",
  ],
  [
    failedOpen[1],
    'FINDING:CREATE [MED] "Middleware failed open" [type:openshell.middleware.failure middleware:dlp implementation:scanner operation:request failure:middleware_timeout]',
  ],
  [noticeEvent({ kind: "listening", address: "::1", port: 3128 }), "NET:LISTEN [INFO] Listening on [::1]:3128"],
  [
    noticeEvent({ kind: "policy_loaded", file: "p.yaml", hash: "5be1", reload: true }),
    "CONFIG:LOADED [INFO] Policy reloaded [policy_file:p.yaml policy_hash:5be1]",
  ],
])("writes event %# in shorthand", (event, body) => {
  expect(SHORTHAND.line(event).replace(/^\d{4}-\d\d-\d\dT[\d:.]{12}Z /, "")).toBe(`OCSF ${body}\n`);
});

test("hostile text makes no second line, no field and no terminal command", () => {
  const caller = { kind: "program", pid: 1, executable: HOSTILE, ancestors: [] };
  const refusal = makeRefusal("rule", { detail: HOSTILE, policy: HOSTILE });
  const line = SHORTHAND.line(decision({ caller, path: HOSTILE, operations: HOSTILE, refusal }));
  expect(line).toMatch(/^[ -~]*\n$/);
  expect(line.match(/ \[/g)).toHaveLength(3);
  expect(SHORTHAND.line(noticeEvent({ kind: "warning", message: HOSTILE }))).toMatch(/^[ -~]*\n$/);
});

test("long text is cut", () => {
  const long = "😀".repeat(5000);
  const line = SHORTHAND.line(decision({ path: `/${long}`, refusal: makeRefusal("rule", { detail: long }) }));
  expect(line.length).toBeLessThan(800);
  expect(line.isWellFormed()).toBe(true);
});

test("printable keeps ordinary text in any script", () => {
  expect(printable("/päth/文件 😀\u202e\n")).toBe("/päth/文件 😀\\u{202e}\\u{a}");
});
