// Situations that have broken other egress proxies, and that cut across several parts of this one.
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer as createHttpsServer } from "node:https";
import { Socket, createServer } from "node:net";
import { buffer } from "node:stream/consumers";
import { createServer as createTlsServer } from "node:tls";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { defineMiddleware } from "../../src/sdk/index.ts";
import { converse, dial, open, record, request, secure, secureTunnel, tunnel, webSocket } from "../support/client.ts";
import { echo, listen, originCa, startOrigin, type Handler } from "../support/origin.ts";
import { allowing, exec, startCommand, startEmbedded } from "../support/proxy.ts";
import { startService } from "../support/service.ts";
import { HOST, startSite } from "../support/site.ts";

const SECRET = "shop-secret-0123456789abcdef";
const GUARDED = { network_middlewares: { guard: { middleware: "guard", endpoints: { include: [HOST] } } } };

const redact = (bytes: Buffer) => ({ replace: bytes.toString().replaceAll("tulip", "[flower]") });
const guard = defineMiddleware({
  name: "guard",
  request: async (message) => redact(await message.bytes()),
  response: async (message) => (message.canBuffer ? redact(await message.bytes()) : { stream: redact }),
  clientMessage: (message) => redact(message.bytes()),
});

/** A host that has rules, middleware and a credential, on one port with TLS and one without. */
async function startShop(handler: Handler = echo, access = "full") {
  const [origin, clear] = await Promise.all([startOrigin(handler), startOrigin(handler, { tls: false })]);
  const proxy = await startEmbedded({
    policy: { ...allowing({ host: HOST, ports: [origin.port, clear.port], protocol: "rest", access }), ...GUARDED },
    settings: `[providers.shop]\nkey = "SHOP_TOKEN"\nendpoints = ["${HOST}:${origin.port}"]`,
    env: { SHOP_TOKEN: SECRET },
    hosts: [HOST],
    options: { middleware: { guard } },
  });
  const placeholder = proxy.environment().SHOP_TOKEN;
  const headers = { authorization: `Bearer ${placeholder}` };
  return { origin, clear, proxy, placeholder, headers, url: `https://${HOST}:${origin.port}` };
}

test("each client finds the proxy and its CA under the name that it reads, and keeps the roots that it had", async () => {
  const proxy = await startEmbedded();
  const env = proxy.environment();
  for (const name of ["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"])
    expect(env[name], name).toBe(proxy.url);
  expect(env.NODE_USE_ENV_PROXY).toBe("1");

  const ca = readFileSync(proxy.caFile, "utf8");
  const replacing = ["SSL_CERT_FILE", "GIT_SSL_CAINFO", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"];
  for (const name of [...replacing, "NODE_EXTRA_CA_CERTS", "DENO_CERT"]) {
    expect(readFileSync(env[name], "utf8"), name).toContain(ca);
  }
  for (const name of replacing) {
    const bundle = readFileSync(env[name], "utf8");
    expect(bundle, name).toContain(originCa.pem);
    expect(bundle.split("BEGIN CERTIFICATE").length, name).toBeGreaterThan(20);
  }
});

test("Node's fetch and https reach the proxy by the variables alone", async () => {
  const { proxy, url } = await startShop((_, response) => response.end("hello"));
  const script = `
    require("node:dns").lookup = () => { throw new Error("it went around the proxy"); };
    fetch("${url}").then((reply) => reply.text()).then((text) => {
      require("node:https").get("${url}", (reply) => reply.on("data", (more) => console.log(text, String(more))));
    });`;
  const { stdout, stderr } = await exec(process.execPath, ["-e", script], { env: proxy.environment() });
  expect(stdout, stderr).toBe("hello hello\n");
});

describe("origins", () => {
  test("an expired certificate is a 502 that says so, and nothing is sent", async () => {
    const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() - 40 * 86_400_000);
    const expired = originCa.issue(HOST);
    clock.mockRestore();
    const handler = vi.fn(echo);
    const { port } = await listen(createHttpsServer(expired, handler));
    const proxy = await startEmbedded({ policy: allowing({ host: HOST, port }), hosts: [HOST] });
    const answer = await request(proxy, `https://${HOST}:${port}/`);
    expect([answer.status, answer.json().detail]).toEqual([502, expect.stringContaining("CERT_HAS_EXPIRED")]);
    expect(handler).not.toHaveBeenCalled();
  });

  test.each(["127.0.0.1", "::1"])("the address %s works in a tunnel and as a plain URL", async (address) => {
    const origins = await Promise.all([true, false].map((tls) => startOrigin(echo, { tls, name: address })));
    const ports = origins.map(({ port }) => port);
    const proxy = await startEmbedded({ policy: allowing({ host: address, ports }), hosts: [address] });
    for (const [at, scheme] of ["https", "http"].entries()) {
      const host = `${address.includes(":") ? `[${address}]` : address}:${ports[at]}`;
      expect((await request(proxy, `${scheme}://${host}/`)).json().headers.host).toBe(host);
    }
  });

  test("when no address of a name answers, the client gets 504 and every attempt is given up", async () => {
    const attempts: Socket[] = [];
    const network = { resolve: async () => [], connect: () => attempts[attempts.push(new Socket()) - 1] };
    const proxy = await startEmbedded({
      policy: allowing({ host: HOST, port: 443 }),
      settings: "limits.connect_timeout_ms = 600",
      options: { network, resolve: [`${HOST}=::1`, `${HOST}=127.0.0.1`] },
    });
    expect((await request(proxy, `https://${HOST}/`)).status).toBe(504);
    expect(attempts.map(({ destroyed }) => destroyed)).toEqual([true, true]);
  });

  test("proxy variables, even in the proxy's own environment, do not change its route", async () => {
    const [origin, parent] = await Promise.all([startOrigin(), listen(createServer((socket) => socket.destroy()))]);
    const setup = { policy: allowing({ host: HOST, port: origin.port }), hosts: [HOST] };
    const parentUrl = `http://127.0.0.1:${parent.port}`;
    const url = `https://${HOST}:${origin.port}/`;

    const direct = await startCommand({ ...setup, env: { HTTPS_PROXY: parentUrl, NODE_USE_ENV_PROXY: "1" } });
    expect([(await request(direct, url)).status, parent.accepted()]).toEqual([200, 0]);
    const chained = await startCommand({ ...setup, env: { NO_PROXY: "*" }, args: ["--upstream-proxy", parentUrl] });
    expect([(await request(chained, url)).status, parent.accepted()]).toEqual([502, 1]);
  });

  test("no hop has Nagle's algorithm on", async () => {
    const [origin, service] = await Promise.all([startOrigin(), startService()]);
    const sockets: Socket[] = [];
    const collect = (message) => void sockets.push(message.socket);
    for (const channel of ["net.client.socket", "net.server.socket"]) {
      subscribe(channel, collect);
      onTestFinished(() => void unsubscribe(channel, collect));
    }
    const proxy = await startEmbedded({
      policy: { ...allowing({ host: HOST, port: origin.port }), ...GUARDED },
      settings: service.toml("guard"),
      hosts: [HOST],
    });
    await request(proxy, `https://${HOST}:${origin.port}/`, { headers: { connection: "keep-alive" } });
    const client = await dial(proxy.port);
    await expect.poll(() => sockets.some(({ remotePort }) => remotePort === client.localPort)).toBe(true);

    // Node has no getter for the option, and timing would not tell on a busy machine.
    const noDelay = (socket?: Socket) =>
      socket?.[Object.getOwnPropertySymbols(socket).find(({ description }) => description === "kSetNoDelay")!];
    const hops = [client.localPort, origin.port, Number(new URL(service.endpoint).port)];
    expect(hops.map((port) => noDelay(sockets.find(({ remotePort }) => remotePort === port)))).toEqual([
      true,
      true,
      true,
    ]);
  });
});

describe("fidelity", () => {
  test("an encoded slash arrives as it was sent, but only on the endpoint that allows it", async () => {
    const origin = await startOrigin();
    const endpoint = { port: origin.port, protocol: "rest", rules: [{ allow: { method: "GET", path: "/@*" } }] };
    const proxy = await startEmbedded({
      policy: allowing({ host: "npm.example", allow_encoded_slash: true, ...endpoint }, { host: HOST, ...endpoint }),
      hosts: ["npm.example", HOST],
    });
    const get = (host: string) => request(proxy, `https://${host}:${origin.port}/@scope%2fname`);
    expect((await get("npm.example")).json().url).toBe("/@scope%2fname");
    expect((await get(HOST)).json().hint).toContain("allow_encoded_slash");
  });

  test("a rewritten upload to a credentialed host states its new length, and asks for no compression", async () => {
    const { proxy, origin, url, headers } = await startShop();
    const answer = await request(proxy, url, { headers, body: "a tulip é" });
    const seen = origin.requests[0].headers;
    expect(seen).toMatchObject({ "content-length": "13", authorization: `Bearer ${SECRET}` });
    expect([seen["transfer-encoding"], seen["accept-encoding"] ?? "identity"]).toEqual([undefined, "identity"]);
    expect(answer.json().body).toBe("a [flower] é");
  });

  test("with middleware and scrubbing both on, each event arrives before the next is written", async () => {
    let write: (text: string) => unknown = () => {};
    const { proxy, url, headers } = await startShop((_, response) => {
      response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
      write = (text) => response.write(text);
    });
    const { stream } = await open(proxy, url, { headers });
    stream.on("error", () => {});
    for (const [sent, received] of [
      ["tulip", "[flower]"],
      [SECRET, "*".repeat(SECRET.length)],
    ]) {
      write(`data: ${sent}\n\n`);
      let text = "";
      while (!text.endsWith("\n\n")) text += stream.read() ?? (await once(stream, "readable")).join("");
      expect(text).toBe(`data: ${received}\n\n`);
    }
  });

  test.each([true, false])(
    "a body that ends with the connection has TLS close_notify only if whole (%s)",
    async (whole) => {
      let upstream: Socket | undefined;
      const answer = (socket: Socket) =>
        socket.once("data", () => (upstream = socket).write("HTTP/1.1 200 OK\r\n\r\nall"));
      const origin = await listen(
        createTlsServer(originCa.issue(HOST), (socket) => answer(socket.on("error", () => {}))),
      );
      const proxy = await startEmbedded({ policy: allowing({ host: HOST, port: origin.port }), hosts: [HOST] });

      const outer = await tunnel(proxy, `${HOST}:${origin.port}`);
      const wire = record(outer);
      const tap = await listen(createServer((inner) => inner.pipe(outer).pipe(inner)));
      // In TLS 1.2 a record's type is not encrypted.
      const client = await secure(proxy, await dial(tap.port), HOST, { maxVersion: "TLSv1.2" });
      const seen = record(client);
      client.write("GET / HTTP/1.0\r\n\r\n");
      await expect.poll(() => seen.text).toMatch(/all$/);
      const before = wire.text.length;
      if (whole) upstream?.end();
      else for (const socket of origin.sockets) socket.resetAndDestroy();

      await expect.poll(() => wire.closed).toBe(true);
      expect(wire.text.slice(before, before + 3)).toBe(whole ? "\x15\x03\x03" : "");
    },
  );

  test("a ping passes between the fragments of a message, which middleware sees whole and uncompressed", async () => {
    const { proxy, url } = await startSite({ webSockets: true, guard });
    const { socket, messages } = await webSocket(proxy, url.replace("http", "ws"), { perMessageDeflate: true });
    socket.send("a tu", { fin: false, compress: true });
    socket.ping();
    await once(socket, "pong");
    socket.send("lip");
    await expect.poll(() => messages).toEqual(["a [flower]"]);
  });
});

describe("enforcement", () => {
  test("a policy with no rules allows nothing, not even a pinned name", async () => {
    const origin = await startOrigin();
    const proxy = await startEmbedded({ policy: "version: 1\n", hosts: [HOST] });
    for (const scheme of ["http", "https"]) {
      expect((await request(proxy, `${scheme}://${HOST}:${origin.port}/`)).json().error).toBe("policy_denied");
    }
    expect(origin.accepted()).toBe(0);
  });

  test("as a URL, in clear text in a tunnel and over TLS, a request meets the same rules, middleware and log", async () => {
    const { proxy, origin, clear } = await startShop(echo, "read-write");
    const ways = [
      { port: clear.port, prefix: `http://${HOST}:${clear.port}`, connect: () => dial(proxy.port) },
      { port: clear.port, prefix: "", connect: () => tunnel(proxy, `${HOST}:${clear.port}`) },
      { port: origin.port, prefix: "", connect: () => secureTunnel(proxy, HOST, origin.port) },
    ];
    for (const { port, prefix, connect } of ways) {
      const ask = (method: string) =>
        `${method} ${prefix}/notes HTTP/1.1\r\nHost: ${HOST}:${port}\r\nContent-Length: 5\r\n\r\ntulip`;
      const answers = await converse(await connect(), ask("POST") + ask("DELETE"));
      expect(answers).toMatch(/^HTTP\/1.1 200 [^]*"content-length":"8"[^]*HTTP\/1.1 403 [^]*policy_denied/);
    }
    await proxy.stop();
    const decisions = proxy
      .events()
      .filter(({ metadata, http_request }) => metadata.event_code === "decision" && http_request?.url?.path)
      .map(({ http_request, action, firewall_rule }) => `${http_request.http_method} ${action} ${firewall_rule.name}`);
    expect(decisions).toEqual(ways.flatMap(() => ["POST Allowed test", "DELETE Denied test"]));
  });

  test("another spelling of a host meets the same middleware and gets the same credential", async () => {
    const { proxy, origin, headers } = await startShop();
    const spelt = `${HOST.toUpperCase()}.:${origin.port}`;
    const lines = `Authorization: ${headers.authorization}\r\nContent-Length: 5\r\nConnection: close`;
    await converse(await dial(proxy.port), `POST https://${spelt}/ HTTP/1.1\r\n${lines}\r\n\r\ntulip`);
    expect(origin.requests[0].headers).toMatchObject({ authorization: `Bearer ${SECRET}`, "content-length": "8" });
  });

  test.each([`${HOST}\0`, `a ${HOST}`, HOST.replace(".", "%2e"), `user@${HOST}`, `[${HOST}]`])(
    "the host %j is refused at every entrance, and never looked up",
    async (host) => {
      const resolve = vi.fn(async () => []);
      const connect = vi.fn(() => new Socket());
      const proxy = await startEmbedded({
        policy: allowing({ host: HOST, port: 80 }, { host: "**.shop.example", port: 80 }),
        hosts: [HOST],
        options: { network: { resolve, connect } },
      });
      const answers = [
        await converse(await dial(proxy.port), `CONNECT ${host}:80 HTTP/1.1\r\n\r\n`),
        await converse(await dial(proxy.port), `GET http://${host}/ HTTP/1.1\r\n\r\n`),
        await converse(await tunnel(proxy, `${HOST}:80`), `GET / HTTP/1.1\r\nHost: ${host}\r\n\r\n`),
      ];
      for (const answer of answers) expect(answer).toMatch(/^HTTP\/1.1 400 /);
      const overHttp2 = request(proxy, `http://${HOST}/`, { http2: true, headers: { ":authority": host } });
      // The HTTP/2 library may reset the stream before the proxy sees it.
      expect(await overHttp2.then(({ status }) => status).catch(({ code }) => code)).toBeOneOf([
        400,
        "ERR_HTTP2_STREAM_ERROR",
      ]);
      expect([proxy.proxy.lookup(host), resolve.mock.calls, connect.mock.calls]).toEqual([[], [], []]);
    },
  );

  test("each request that is refused early has one audit event with a reason, and without its path's secrets", async () => {
    const { proxy, url, placeholder } = await startShop();
    const heads = [
      `GET ${url}/${SECRET}?key=${SECRET} HTTP/1.1\r\nBroken header`,
      `GET ${url}/../${SECRET}?key=${SECRET} HTTP/1.1`,
      `GET https://other.example/${placeholder}?key=${SECRET} HTTP/1.1`,
      `\x01${SECRET}`,
    ];
    for (const head of heads) await buffer((await dial(proxy.port)).end(`${head}\r\n\r\n`));
    await proxy.stop();
    const decisions = proxy.events().filter(({ metadata }) => metadata.event_code === "decision");
    expect(decisions.map(({ action, status_detail }) => [action, status_detail])).toEqual(
      heads.map(() => ["Denied", expect.stringMatching(/\w+ \w+/)]),
    );
    for (const hidden of [SECRET, placeholder]) expect(proxy.auditText()).not.toContain(hidden);
  });
});
