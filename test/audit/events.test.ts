import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { AuditLog } from "../../src/audit/log.ts";
import type { Notice } from "../../src/http/notice.ts";
import type { Cause } from "../../src/http/refusal.ts";
import type { Note } from "../../src/http/trace.ts";
import {
  CLIENT,
  CREDENTIAL,
  eventsOf,
  HOSTILE,
  makeRefusal,
  makeTrace,
  openLog,
  readEvents,
  stageNote,
} from "./fixtures.ts";
import { loadValidator, SCHEMA } from "./ocsf-schema.ts";

const FAILURES: Cause[] = ["upstream", "disconnect", "unavailable", "internal"];
const DENIALS =
  "host port binary address rule deny_rule protocol authority client malformed limit middleware_denial middleware_failure credential reload".split(
    " ",
  ) as Cause[];
const codes = (events) => events.map((event) => event.metadata.event_code);

describe("a request", () => {
  test("that is allowed has a decision with its credential, and an ending with status and sizes", async () => {
    let id;
    const [decision, end, ...rest] = await eventsOf((log) => {
      const trace = makeTrace(log, { method: "POST" });
      id = trace.id;
      trace.note(CREDENTIAL);
      trace.allow();
      Object.assign(trace, { status: 201, bytesOut: 5, bytesIn: 2 ** 33 }).end();
    });
    expect(decision).toMatchObject({
      type_uid: 400206,
      action: "Allowed",
      metadata: { event_code: "decision", correlation_uid: id, product: { name: "Sallyport", version: "1.2.3" } },
      device: { container: { uid: "build-7" } },
      src_endpoint: { ip: "127.0.0.1", port: 50_000 },
      dst_endpoint: { domain: "api.shop.example", port: 443 },
      actor: { process: { name: "/usr/bin/curl", pid: 412, parent_process: { name: "/usr/bin/bash" } } },
      http_request: { http_method: "POST", url: { scheme: "https", path: "/notes" } },
      firewall_rule: { name: "shop", type: "l7", uid: "policy.yaml:12" },
      unmapped: { trace_kind: "request", credentials: [{ provider: "shop", action: "injected", place: "header" }] },
    });
    expect(end).toMatchObject({
      status: "Success",
      metadata: { event_code: "end", correlation_uid: id },
      http_response: { code: 201 },
      traffic: { bytes_out: 5, bytes_in: 2 ** 33 },
    });
    expect(end.action).toBeUndefined();
    expect(end.metadata.uid).not.toBe(decision.metadata.uid);
    expect(rest).toEqual([]);
  });

  test("that is denied has one event with the cause and what was tried, and no credential", async () => {
    const attempts = [{ protocol: "rest", method: "GET", path: "/notes" }] as const;
    const events = await eventsOf((log) => {
      const trace = makeTrace(log);
      trace.note(CREDENTIAL);
      trace.end(makeRefusal("rule", { attempts, reason: "the longer reason" }));
    });
    expect(events).toMatchObject([
      { action: "Denied", status_code: "policy_denied", status_detail: "the longer reason" },
    ]);
    expect(events[0].unmapped).toEqual({ trace_kind: "request", cause: "rule", attempts });
  });

  test.each(FAILURES)("that fails for the cause %s is not called a denial", async (cause) => {
    const events = await eventsOf((log) => {
      makeTrace(log).end(makeRefusal(cause));
      const late = makeTrace(log);
      late.allow();
      late.end(makeRefusal(cause));
    });
    expect(events.map(({ action, disposition, status }) => [action, disposition, status])).toEqual([
      [undefined, "Error", "Failure"],
      ["Allowed", "Allowed", "Success"],
      [undefined, "Error", "Failure"],
    ]);
  });

  test("that breaks an audited rule is observed, not plainly allowed", async () => {
    const events = await eventsOf((log) => {
      const trace = makeTrace(log, { kind: "websocket" });
      trace.note({ kind: "violation", refusal: makeRefusal("rule") });
      trace.allow();
      trace.note({ kind: "violation", refusal: makeRefusal("deny_rule") });
    });
    expect(codes(events)).toEqual(["decision", "violation"]);
    expect(events).toMatchObject([
      { action: "Observed", disposition: "Logged", unmapped: { cause: "rule" } },
      { action: "Observed", disposition: "Logged", unmapped: { cause: "deny_rule" } },
    ]);
  });

  test("has its stages after its decision, and a finding after a stage that failed", async () => {
    const events = await eventsOf((log) => {
      const trace = makeTrace(log);
      trace.note(stageNote({ outcome: "fail_open", code: "middleware_timeout" }));
      trace.note(stageNote({ outcome: "deny", code: "card_number" }));
      trace.end(makeRefusal("middleware_denial"));
    });
    expect(codes(events)).toEqual(["decision", "stage", "finding", "stage"]);
    expect(events[1].status_detail).toBe("middleware_failed: middleware_timeout");
    expect(events[2].finding_info.uid).toBe("openshell.middleware.failure");
    expect(events[3].status_detail).toBe("middleware_denied:dlp:card_number");
  });

  test("keeps every note, however many come before its decision", async () => {
    const events = await eventsOf((log) => {
      const trace = makeTrace(log);
      for (let units = 0; units < 200; units++) trace.note(stageNote({ units }));
      trace.allow();
    });
    expect(events).toHaveLength(201);
  });

  test("with a credential at the wrong endpoint raises an alert", async () => {
    const events = await eventsOf((log) =>
      makeTrace(log).end(makeRefusal("credential", { error: "credential_endpoint_mismatch" })),
    );
    expect(events).toMatchObject([{ severity: "High" }, { class_uid: 2004, is_alert: true }]);
  });

  test("with a method that the schema lacks has it under unmapped", async () => {
    const [event] = await eventsOf((log) => makeTrace(log, { method: "PROPFIND" }).allow());
    expect(event).toMatchObject({ activity_id: 99, unmapped: { http_method: "PROPFIND" } });
    expect(event.http_request.http_method).toBeUndefined();
  });
});

test("an allowed CONNECT has only its decision, and a raw tunnel also has an end", async () => {
  const events = await eventsOf((log) => {
    makeTrace(log, { kind: "connect" }).end();
    makeTrace(log, { kind: "tunnel" }).end();
  });
  expect(events.map((event) => event.type_name)).toEqual(
    ["Open", "Open", "Close"].map((name) => `Network Activity: ${name}`),
  );
});

describe("refusals past a client's rate", () => {
  const limits = { audit_refusals_per_second: 3 };

  test("are counted, and hide neither another cause nor another client", async () => {
    const events = await eventsOf((log) => {
      for (let index = 0; index < 1000; index++) {
        const trace = makeTrace(log, {
          authority: { host: `h${index}.example`, port: 443 },
          client: { ...CLIENT, port: index },
        });
        if (index >= 3) trace.note(stageNote());
        trace.end(makeRefusal("host"));
      }
      makeTrace(log).end(makeRefusal("address"));
      makeTrace(log, { client: { ...CLIENT, sandboxId: "other" } }).end(makeRefusal("host"));
    }, limits);
    expect(events.map((event) => event.unmapped.cause)).toEqual(["host", "host", "host", "address", "host", undefined]);
    const summary = events.at(-1);
    expect(summary).toMatchObject({
      count: 997,
      unmapped: { causes: { host: 997 } },
      device: { container: { uid: "build-7" } },
    });
    expect(summary.unmapped.destinations).toHaveLength(33);
    expect(summary.unmapped.destinations.at(-1)).toEqual({ destination: "(other)", count: 965 });
  });

  test("do not hide an alert behind harmless refusals of the same cause", async () => {
    const events = await eventsOf((log) => {
      for (let index = 0; index < 10; index++) makeTrace(log).end(makeRefusal("credential"));
      makeTrace(log).end(makeRefusal("credential", { error: "credential_endpoint_mismatch" }));
    }, limits);
    expect(events.filter((event) => event.class_uid === 2004)).toHaveLength(1);
  });

  test("are summarised without more traffic, and are then written again", async () => {
    const { log, file } = await openLog({ limits });
    for (let index = 0; index < 4; index++) makeTrace(log).end(makeRefusal());
    await expect.poll(() => codes(readEvents(file))).toEqual(["decision", "decision", "decision", "summary"]);
    makeTrace(log).end(makeRefusal());
    await expect.poll(() => codes(readEvents(file)).at(-1)).toBe("decision");
  });

  test("add up even when they come from very many clients", async () => {
    const events = await eventsOf((log) => {
      for (let index = 0; index < 1500; index++)
        makeTrace(log, { client: { ...CLIENT, sandboxId: `s${index}` } }).end(makeRefusal());
    }, limits);
    expect(events.reduce((sum, event) => sum + (event.count ?? 1), 0)).toBe(1500);
    expect(events.length).toBeLessThan(1100);
  });
});

test("any text comes back as it was, from one line of printable ASCII", async () => {
  const texts = [HOSTILE, ...(await fc.sample(fc.string({ unit: "binary" }), { seed: 1, numRuns: 90 }))];
  const { log, file } = await openLog();
  for (const text of texts) {
    makeTrace(log, {
      method: `X${text}`,
      path: text,
      operations: text,
      rule: { entry: text, file: text, line: 1 },
      client: { ...CLIENT, sandboxId: text },
      caller: { kind: "program", pid: 1, executable: text, ancestors: [text] },
    }).end(makeRefusal("rule", { detail: text, attempts: [{ protocol: "mcp", method: text }] }));
  }
  await log.close();
  expect(readFileSync(file, "latin1")).toMatch(/^[ -~\n]*$/);
  const found = readEvents(file).map((event) => [
    event.http_request.url.path,
    event.unmapped.operations,
    event.unmapped.attempts[0].method,
    event.firewall_rule.name,
    event.actor.process.name,
    event.status_detail,
  ]);
  expect(found).toEqual(texts.map((text) => Array(6).fill(text)));
});

test("half of a surrogate pair is replaced, since strict parsers would reject the line", async () => {
  const attempts = [{ protocol: "mcp", method: "a\ud800" }] as const;
  const [event] = await eventsOf((log) =>
    makeTrace(log, { operations: "\udc00" }).end(makeRefusal("rule", { attempts })),
  );
  expect(event.unmapped).toMatchObject({ operations: "\ufffd", attempts: [{ method: "a\ufffd" }] });
});

describe.runIf(SCHEMA)("OCSF 1.8.0", () => {
  const stage = { entry: "dlp", middleware: "scanner" };
  const notes: Note[] = [
    ...(["allow", "skip", "deny", "fail_open", "fail_closed"] as const).map((outcome) => stageNote({ outcome })),
    stageNote({ transformed: true }),
    { kind: "finding", ...stage, type: "pii.card", label: "card", count: 2, severity: "high", confidence: "medium" },
    { kind: "finding", ...stage, type: "pii.name", label: "name", count: 1, severity: "low" },
    { kind: "coverage", ...stage, operation: "tunnel", state: "tls_skip", units: 0, inputBytes: 0 },
    CREDENTIAL,
    { kind: "credential", provider: "shop", action: "scrubbed", place: "body", count: 1 },
    { kind: "violation", refusal: makeRefusal() },
  ];
  const notices: Notice[] = [
    { kind: "started" },
    { kind: "listening", address: "::1", port: 3128 },
    { kind: "policy_loaded", file: "policy.yaml", hash: "5be1a90c", reload: true },
    { kind: "policy_rejected", file: "policy.yaml", problems: ["one", "two"] },
    { kind: "service", name: "scanner", up: true },
    { kind: "service", name: "scanner", up: false },
    { kind: "credential", provider: "shop", state: "loaded" },
    { kind: "credential", provider: "shop", state: "unavailable", detail: "the file is gone" },
    { kind: "warning", message: "careful" },
    { kind: "stopped" },
  ];
  const unknown = { caller: undefined, authority: undefined, method: undefined, path: undefined, rule: undefined };
  const shapes = [
    ...["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE", "CONNECT", "MKCOL"].map((method) => ({
      method,
      status: 200,
    })),
    ...(["connect", "tunnel", "websocket"] as const).map((kind) => ({ kind })),
    { kind: "lookup", authority: { host: "name.example", port: 0 } },
    { ...unknown, client: { ...CLIENT, address: "" } },
    { ...unknown, method: "GET" },
    { caller: { kind: "unknown", reason: "it is remote" }, protocol: "mcp", operations: "tools/call search" },
    { caller: { kind: "changed", path: "/usr/bin/curl" } },
  ] as const;

  function everything(log: AuditLog) {
    for (const notice of notices) log.notify(notice);
    for (const shape of shapes) {
      const trace = makeTrace(log, shape);
      for (const note of notes) trace.note(note);
      trace.allow();
      for (const note of notes) trace.note(note);
      trace.end();
      for (const cause of [...DENIALS, ...FAILURES]) {
        makeTrace(log, shape).end(makeRefusal(cause));
        const late = makeTrace(log, shape);
        late.allow();
        late.end(makeRefusal(cause));
      }
    }
  }

  test.each([
    ["a log with room", { audit_refusals_per_second: 300 }, "coverage credential stage violation"],
    ["a log that is behind", { audit_queue_bytes: 1000 }, "lost"],
  ])("holds for every kind of event from %s", async (_, limits, special) => {
    const validate = loadValidator();
    const events = await eventsOf(everything, limits);
    expect([...new Set(events.flatMap(validate))]).toEqual([]);
    expect(new Set(codes(events))).toEqual(
      new Set(`config decision end finding lifecycle summary warning ${special}`.split(" ")),
    );
  });

  test("is checked in earnest", async () => {
    const [event] = await eventsOf((log) => makeTrace(log).allow());
    const broken = {
      ...event,
      time: undefined,
      container: {},
      severity: "High",
      http_request: { http_method: "MKCOL" },
      device: { hostname: "a" },
    };
    expect(loadValidator()(JSON.parse(JSON.stringify(broken))).sort()).toEqual([
      "container is not in the schema",
      "device.type_id is missing",
      "http_request.http_method cannot be MKCOL",
      "severity_id 1 is Informational, not High",
      "time is missing",
    ]);
  });
});
