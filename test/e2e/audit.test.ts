import { once } from "node:events";
import { renameSync, writeFileSync } from "node:fs";
import { WebSocketServer } from "ws";
import { expect, test } from "vitest";
import { readEvents } from "../audit/fixtures.ts";
import { loadValidator, SCHEMA } from "../audit/ocsf-schema.ts";
import { converse, dial, request, secureTunnel, tunnel, webSocket } from "../support/client.ts";
import { startOrigin } from "../support/origin.ts";
import { allowing, startCommand } from "../support/proxy.ts";
import { replaceTerm, startService } from "../support/service.ts";

const SECRET = "s3cret-value-0123456789abcdef";

/** Sends one of everything through the built command, and stops it. */
async function mixedRun() {
  const origin = await startOrigin();
  const plain = await startOrigin(undefined, { tls: false });
  const gone = await startOrigin();
  gone.close();
  new WebSocketServer({ server: origin.server }).on("connection", (socket) =>
    socket.on("message", (data) => socket.send(data)),
  );
  const service = await startService({ judge: replaceTerm });
  const { port } = origin;
  const readOnly = { port, protocol: "rest", access: "read-only" };
  const guard = { middleware: "guard", config: { term: "payload-term", deny: "forbidden" }, on_error: "fail_open" };
  const proxy = await startCommand({
    policy: {
      ...allowing(
        { host: "api.example", ...readOnly },
        { host: "audited.example", ...readOnly, enforcement: "audit" },
        { host: "guarded.example", port },
        { host: "raw.example", port: plain.port, tls: "skip" },
        { host: "gone.example", port: gone.port },
      ),
      network_middlewares: { dlp: { ...guard, endpoints: { include: ["guarded.example"] } } },
    },
    settings: `[providers.shop]\nkey = "SHOP_TOKEN"\nendpoints = ["api.example:${port}"]\n${service.toml("guard")}`,
    hosts: ["api.example", "audited.example", "guarded.example", "raw.example", "gone.example", "unlisted.example"],
    env: { SHOP_TOKEN: SECRET },
  });
  const placeholder = (await proxy.environment()).SHOP_TOKEN;
  const headers = { authorization: `Bearer ${placeholder}`, "x-note": "header-value" };
  const at = (host: string, path: string) => `https://${host}.example:${port}${path}`;

  await request(proxy, at("api", "/used?q=query-value"), { headers });
  await request(proxy, at("api", `/in-path/${placeholder}`), { http2: true });
  const denied = await request(proxy, at("api", "/denied?q=query-value"), { body: "payload-term" });
  await request(proxy, at("api", "/odd/%1b%5b2J%c2%9b%e2%80%ae"), { method: "PROPFIND" });
  await request(proxy, at("audited", "/audited"), { method: "DELETE" });
  await request(proxy, at("audited", "/misplaced"), { headers });
  await request(proxy, at("unlisted", "/"));
  await request(proxy, `https://gone.example:${gone.port}/failed`);
  await request(proxy, at("guarded", "/changed"), { body: "a payload-term" });
  await request(proxy, at("guarded", "/blocked"), { body: "forbidden" });
  const live = await webSocket(proxy, `wss://guarded.example:${port}/live`);
  live.socket.send("payload-term");
  await once(live.socket, "message");
  live.socket.close();
  await live.closed;
  service.kill();
  await request(proxy, at("guarded", "/unchecked"), { body: "text" });
  await converse(
    await secureTunnel(proxy, "api.example", port),
    "GET /fronted HTTP/1.1\r\nHost: other.example\r\nConnection: close\r\n\r\n",
  );
  await converse(await tunnel(proxy, `raw.example:${plain.port}`), "GET / HTTP/1.0\r\n\r\n");
  await converse(await dial(proxy.port), "\u001b[2J\u009b not HTTP\r\n\r\n");
  writeFileSync(proxy.policyFile, "version: [");
  proxy.child.kill("SIGHUP");
  await expect.poll(proxy.auditText).toContain("retained_last_valid");
  await proxy.stop();
  return { proxy, placeholder, deniedId: denied.json().request_id };
}

test("a run of mixed traffic is told in full, in valid events that hold nothing private", async () => {
  const { proxy, placeholder, deniedId } = await mixedRun();
  const events = proxy.events();
  const idOf = (path: string) =>
    events.find((event) => event.http_request?.url?.path === path).metadata.correlation_uid;
  const eventsAt = (path: string) => events.filter((event) => event.metadata.correlation_uid === idOf(path));
  const story = (path: string) =>
    eventsAt(path)
      .map((event) => `${event.metadata.event_code} ${event.action ?? event.status ?? event.severity}`)
      .join(", ");

  expect(story("/used")).toBe("decision Allowed, credential Modified, end Success");
  expect(eventsAt("/used")[0].unmapped.credentials).toMatchObject([{ provider: "shop", action: "injected" }]);
  expect(eventsAt("/used")[2]).toMatchObject({ http_response: { code: 200 }, traffic: { bytes_out: 0 } });
  expect(story("/denied")).toBe("decision Denied");
  expect(eventsAt("/denied")[0].firewall_rule).toMatchObject({ name: "test", type: "l7" });
  expect(idOf("/denied")).toBe(deniedId);
  expect(story("/audited")).toBe("decision Observed, end Success");
  expect(story("/misplaced")).toBe("decision Denied, finding Denied");
  expect(story("/failed")).toBe("decision Allowed, end Failure");
  expect(story("/changed")).toBe("decision Allowed, stage Modified, end Success");
  expect(story("/blocked")).toBe("decision Denied, stage Denied");
  expect(story("/unchecked")).toBe("decision Allowed, stage Failure, finding Medium, end Success");
  expect(story("/live")).toMatch(/^decision Allowed, .*coverage Success.*, end Success$/);
  expect(events.map((event) => event.unmapped?.cause)).toEqual(
    expect.arrayContaining(["host", "authority", "malformed"]),
  );
  expect(events.map((event) => event.type_name)).toContain("Network Activity: Close");
  expect([events[0].type_uid, events.at(-1).type_uid]).toEqual([600203, 600204]);
  expect(events.map((event) => Number(event.metadata.uid.split(":")[1]))).toEqual(events.map((_, index) => index + 1));

  expect(proxy.auditText()).toMatch(/^[ -~\n]+$/);
  for (const text of [SECRET, placeholder, "query-value", "header-value", "payload-term"])
    expect(proxy.auditText()).not.toContain(text);
  if (SCHEMA) expect(events.flatMap(loadValidator())).toEqual([]);
});

test("no event is lost or doubled when the log is rotated under traffic, with and without SIGHUP", async () => {
  const origin = await startOrigin(undefined, { tls: false });
  const proxy = await startCommand({
    policy: allowing({ host: "api.example", port: origin.port }),
    hosts: ["api.example"],
  });
  const rotated: string[] = [];
  let sending = true;
  const traffic = (async () => {
    for (let index = 0; sending; index++) await request(proxy, `http://api.example:${origin.port}/${index}`);
  })();
  for (let round = 0; round < 6; round++) {
    await expect.poll(proxy.auditText).toContain("Request allowed");
    rotated.push(`${proxy.auditFile}.${round}`);
    renameSync(proxy.auditFile, rotated[round]);
    if (round % 2 === 0) proxy.child.kill("SIGHUP");
  }
  sending = false;
  await traffic;
  await proxy.stop();

  const decisions = [...rotated, proxy.auditFile].flatMap(readEvents).filter((event) => event.action === "Allowed");
  expect(decisions.map((event) => event.http_request.url.path)).toEqual(origin.requests.map(({ url }) => url));
});
