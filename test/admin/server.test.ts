import { once } from "node:events";
import { connect } from "node:net";
import { describe, expect, test } from "vitest";
import { CREDENTIAL, makeRefusal, makeTrace, stageNote } from "../audit/fixtures.ts";
import { openAdmin, TOKEN } from "./fixtures.ts";

const authorization = `Bearer ${TOKEN}`;

test.each([
  ["all is well", () => {}, 200, 200],
  ["the listener sheds", (status) => (status.listening = false), 503, 503],
  ["the audit log is blocked", (status) => (status.auditAccepting = false), 503, 503],
  ["a required service is down", (status) => (status.services[0].up = false), 200, 503],
  ["an optional service is down", (status) => (status.services[1].up = false), 200, 200],
  ["a reload was rejected", (status) => status.policy.rejected.push("bad"), 200, 200],
])("health and readiness when %s", async (_, change, healthy, ready) => {
  const { status, get } = await openAdmin();
  change(status);
  expect([(await get("/healthz")).status, (await get("/readyz")).status]).toEqual([healthy, ready]);
  expect((await get("/metrics")).body).toContain(`\nsallyport_ready ${ready === 200 ? 1 : 0}\n`);
});

test("credential refusals are counted from zero, so that an alert on their rate sees the first", async () => {
  const { get } = await openAdmin();
  const { body } = await get("/metrics");
  for (const kind of ["request", "websocket"]) {
    expect(body).toContain(`\nsallyport_decisions_total{kind="${kind}",verdict="denied",cause="credential"} 0\n`);
  }
});

test("a document needs no token, and names the origin by which it was reached", async () => {
  const { get } = await openAdmin();
  const reply = await get("/.well-known/openid-configuration", { headers: { host: "Sallyport.example:9090" } });
  expect(JSON.parse(reply.body)).toEqual({ jwks_uri: "http://sallyport.example:9090/keys" });
});

test.each([
  ["the token", "/api/feed", { headers: { authorization } }, 200],
  ["no token", "/api/feed", {}, 401],
  ["a wrong token", "/api/feed", { headers: { authorization: `${authorization}x` } }, 401],
  ["the token in the query", `/api/feed?token=${encodeURIComponent(TOKEN)}`, {}, 401],
  ["a forwarded port", "/api/feed", { headers: { authorization, host: "localhost:8000" } }, 200],
  ["another site's name, for the feed", "/api/feed", { headers: { authorization, host: "evil.example" } }, 403],
  ["another site's name, for the page", "/", { headers: { host: "localhost.evil.example" } }, 403],
  ["a service name, for metrics", "/metrics", { headers: { host: "sallyport.example" } }, 200],
  ["a malformed host", "/", { headers: { host: "a@127.0.0.1" } }, 400],
  ["a POST", "/api/feed", { method: "POST", headers: { authorization } }, 405],
  ["a path out of the assets", "/console/..%2f..%2fpackage.json", {}, 404],
])("answers a request with %s", async (_, path, options, status) => {
  const { get } = await openAdmin();
  const reply = await get(path, options);
  expect(reply.status).toBe(status);
  expect(reply.headers["content-security-policy"]).toMatch(/^default-src 'none';/);
});

test("cuts off a client that piles up requests, and goes on serving others", async () => {
  const { admin, get } = await openAdmin();
  const socket = connect(admin.port, admin.address).on("error", () => {});
  socket.write("GET /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n".repeat(500));
  await new Promise((resolve) => socket.resume().on("close", resolve));
  expect(socket.bytesRead).toBe(0);
  expect((await get("/healthz")).status).toBe(200);
});

test("closes although a client is connected, and rejects a port that is taken", async () => {
  const { admin, get } = await openAdmin();
  await expect(openAdmin(admin.port)).rejects.toThrow("EADDRINUSE");
  await once(
    connect(admin.port, admin.address).on("error", () => {}),
    "connect",
  );
  await admin.close();
  await expect(get("/healthz")).rejects.toThrow("ECONNREFUSED");
});

describe("metrics", () => {
  test("count decisions, stages, failures, open streams and reloads", async () => {
    const { admin, observer, get } = await openAdmin();
    const done = makeTrace(observer, { status: 204, bytesIn: 7 });
    done.note(CREDENTIAL);
    done.note(stageNote({ outcome: "fail_open" }));
    done.end();
    makeTrace(observer, { kind: "websocket" }).allow();
    makeTrace(observer, { kind: "connect" }).end();
    makeTrace(observer).end(makeRefusal("rule"));
    const cut = makeTrace(observer);
    cut.allow();
    cut.end(makeRefusal("upstream"));
    admin.notify({ kind: "policy_loaded", file: "", hash: "", reload: false });
    admin.notify({ kind: "policy_rejected", file: "", problems: [] });

    expect((await get("/metrics")).body.split("\n")).toEqual(
      expect.arrayContaining([
        'sallyport_decisions_total{kind="request",verdict="allowed",cause="none"} 2',
        'sallyport_decisions_total{kind="request",verdict="denied",cause="rule"} 1',
        'sallyport_endings_total{kind="request",outcome="failed",cause="upstream"} 1',
        'sallyport_responses_total{status="2xx"} 1',
        'sallyport_body_bytes_total{direction="in"} 7',
        'sallyport_stage_outcomes_total{stage="dlp",operation="request",outcome="fail_open"} 1',
        'sallyport_stage_seconds_sum{stage="dlp",operation="request"} 0.00125',
        'sallyport_credential_uses_total{provider="shop",action="injected"} 1',
        'sallyport_open_streams{kind="request"} 0',
        'sallyport_open_streams{kind="websocket"} 1',
        'sallyport_reloads_total{result="loaded"} 0',
        'sallyport_reloads_total{result="rejected"} 1',
        'sallyport_service_up{service="scanner"} 1',
      ]),
    );
  });

  test("gain no series from new hosts, paths or methods, and only so many from new stage names", async () => {
    const { observer, get } = await openAdmin();
    async function seriesAfter(from: number, to: number) {
      for (let index = from; index < to; index++) {
        const trace = makeTrace(observer, {
          authority: { host: `h${index}.example`, port: index },
          method: `M${index}`,
          path: `/${index}`,
        });
        trace.note(stageNote({ entry: `stage-${index}` }));
        trace.end(makeRefusal("host", { error: `error-${index}` }));
      }
      return (await get("/metrics")).body.split("\n").length;
    }
    expect(await seriesAfter(0, 200)).toBe(await seriesAfter(200, 600));
  });
});

describe("the console's feed", () => {
  test("gives only what changed since the cursor, and everything to a cursor of another run", async () => {
    const { observer, feed } = await openAdmin();
    makeTrace(observer, { kind: "connect" }).end();
    makeTrace(observer, { path: "/done" }).end();
    const stream = makeTrace(observer, { path: "/stream" });
    stream.allow();
    const first = await feed();
    expect(first).toMatchObject({
      open: 1,
      rows: [
        { path: "/done", open: false },
        { path: "/stream", open: true },
      ],
    });
    expect((await feed(first.cursor)).rows).toEqual([]);

    stream.status = 200;
    expect((await feed(first.cursor)).rows).toMatchObject([{ status: 200, open: true }]);

    stream.end(makeRefusal("reload"));
    expect(await feed(first.cursor)).toMatchObject({
      open: 0,
      rows: [{ path: "/stream", verdict: "denied" }],
      timeline: { totals: { allowed: 1, denied: 1 } },
    });
    expect(await feed("earlier:99")).toMatchObject({ fresh: true, rows: { length: 2 } });
  });

  test("counts traffic once, under its last verdict", async () => {
    const { observer, feed } = await openAdmin();
    const violation = { kind: "violation", refusal: makeRefusal() } as const;
    const [early, late] = [makeTrace(observer), makeTrace(observer)];
    early.note(violation);
    early.end();
    late.allow();
    late.note(violation);
    late.note(violation);
    late.end(makeRefusal("upstream"));
    const { totals, steps } = (await feed()).timeline;
    expect(totals).toEqual({ allowed: 0, audited: 1, denied: 0, failed: 1 });
    expect(steps.reduce((sum, step) => sum + step.allowed + step.audited + step.failed, 0)).toBe(2);
  });

  test("stays small under a flood, and still tells of the end of an old stream", async () => {
    const { observer, feed } = await openAdmin();
    const stream = makeTrace(observer, { path: "/stream" });
    stream.allow();
    for (let index = 0; index < 5000; index++) {
      stream.note(stageNote());
      const authority = { host: `h${Math.floor(index / 20)}.example`, port: 443 };
      makeTrace(observer, { authority, path: "/x".repeat(2000) }).end(makeRefusal("rule", { hint: `# ${index}` }));
    }
    const { rows, groups, cursor } = await feed();
    expect([rows.length, groups.length, groups[0].count, groups[0].variants.length]).toEqual([500, 100, 20, 8]);
    expect(JSON.stringify(rows).length).toBeLessThan(1e6);

    for (let index = 0; index < 600; index++) makeTrace(observer).end();
    stream.end();
    const ended = (await feed(cursor)).rows.find((row) => row.id === stream.id);
    expect(ended).toMatchObject({ open: false, notes: { length: 32 }, omittedNotes: 4968 });
  });
});
