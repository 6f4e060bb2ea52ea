import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { dial, record, request } from "../support/client.ts";
import { echo, startOrigin } from "../support/origin.ts";
import { allowing, startEmbedded } from "../support/proxy.ts";
import { needsToken } from "../../src/proxy/access.ts";
import { loadSettings } from "../../src/config/settings.ts";
import { tempDir } from "../support/files.ts";

const HOST = "api.shop.example";
const TOKEN = "a-token/of:the@operator";
const CLIENTS = '[clients.builder]\ntoken_file = "builder.token"\n[clients.reviewer]\n';

async function setUp(settings = CLIENTS) {
  const origin = await startOrigin(echo, { tls: false });
  const proxy = await startEmbedded({
    policy: allowing({ host: HOST, port: origin.port }),
    hosts: [HOST],
    settings,
    files: { "builder.token": `${TOKEN}\r\n` },
  });
  const ask = (authorization?: string) =>
    request(proxy, `http://${HOST}:${origin.port}/`, {
      headers: authorization ? { "proxy-authorization": authorization } : {},
    });
  return { origin, proxy, ask };
}

function basicOf(proxyUrl: string) {
  const { username, password } = new URL(proxyUrl);
  return `Basic ${btoa(`${username}:${decodeURIComponent(password)}`)}`;
}

test.each([
  ["127.0.0.1:1", false],
  ["localhost:1", false],
  ["[::1]:1", false],
  ["0.0.0.0:1", true],
  ["[::]:1", true],
  ["192.0.2.7:1", true],
])("a listener on %s needs a token: %s", async (listen, needed) => {
  expect(needsToken(await loadSettings({ listen, env: { HOME: tempDir() } }))).toBe(needed);
});

test("no token and a wrong one get a challenge", async () => {
  const { ask, origin } = await setUp();
  for (const authorization of [undefined, `Basic ${btoa("builder:guess")}`, "Bearer guess"]) {
    const answer = await ask(authorization);
    expect([answer.status, answer.headers["proxy-authenticate"]]).toEqual([407, 'Basic realm="sallyport"']);
  }
  expect(origin.accepted()).toBe(0);
});

test("each named token is its own sandbox, and reaches neither the origin nor the log", async () => {
  const { ask, proxy } = await setUp();
  for (const client of ["builder", "reviewer", undefined]) {
    const answer = await ask(basicOf(proxy.proxy.environment({ client }).HTTPS_PROXY));
    expect(answer.json().headers).not.toHaveProperty("proxy-authorization");
    const id = answer.headers["x-openshell-request-id"];
    await expect
      .poll(() => proxy.events().find((event) => event.metadata.correlation_uid === id)?.device.container.uid)
      .toBe(client ?? proxy.proxy.sandboxId);
  }
  expect(proxy.auditText()).not.toContain(TOKEN);
  expect(proxy.auditText()).not.toContain(readFileSync(join(proxy.stateDir, "client-token"), "utf8").trim());
});

test("a CONNECT may be repeated with the token on the same connection", async () => {
  const { proxy, origin } = await setUp();
  const socket = await dial(proxy.port);
  const seen = record(socket);
  const at = `${HOST}:${origin.port}`;
  socket.write(`CONNECT ${at} HTTP/1.1\r\n\r\n`);
  await expect.poll(() => seen.text).toContain("proxy_authentication_required");
  socket.write(
    `CONNECT ${at} HTTP/1.1\r\nProxy-Authorization: Bearer ${TOKEN}\r\n\r\nGET /in HTTP/1.1\r\nHost: ${at}\r\n\r\n`,
  );
  await expect.poll(() => seen.text).toContain('"url":"/in"');
});

test.each([
  ["127.0.0.0/8", 200],
  ["10.0.0.0/8", 407],
])("with %s trusted, a loopback client without a token gets %i", async (range, status) => {
  const { ask } = await setUp(`[proxy]\ntrusted_clients = ["${range}"]\n${CLIENTS}`);
  expect((await ask()).status).toBe(status);
});
