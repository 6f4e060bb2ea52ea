import * as http from "node:http";
import * as https from "node:https";
import { connect, createServer } from "node:net";
import { describe, expect, test } from "vitest";
import { WebSocketServer } from "ws";
import { converse, request, tunnel, webSocket } from "../support/client.ts";
import { echo, listen, originCa, startOrigin } from "../support/origin.ts";
import { allowing, startEmbedded } from "../support/proxy.ts";

const HOST = "api.shop.example";

/** A corporate proxy that takes every destination to be on loopback. */
async function startParent(tls: boolean) {
  const targets: string[] = [];
  const server = tls ? https.createServer(originCa.issue("parent.example")) : http.createServer();
  server.on("connect", ({ url = "", headers }, socket) => {
    if (headers["proxy-authorization"] !== `Basic ${btoa("user:pass word")}`)
      return socket.end("HTTP/1.1 407 No\r\n\r\n");
    targets.push(url);
    const origin = connect(Number(url.split(":").at(-1)), "127.0.0.1", () => {
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      socket.pipe(origin).pipe(socket);
    });
    origin.on("error", () => socket.destroy());
    return socket.on("error", () => {}).on("close", () => origin.destroy());
  });
  server.on("request", ({ url, headers }, response) => {
    const known = headers["proxy-authorization"] === `Basic ${btoa("user:pass word")}`;
    response.writeHead(known ? 200 : 407).end(`asked for ${url}`);
  });
  return { ...(await listen(server)), targets };
}

describe.each([false, true])("through a parent proxy (TLS: %s)", (tls) => {
  async function setUp(endpoints: object[], options = {}, { password = "pass word", hosts = [HOST] } = {}) {
    const parent = await startParent(tls);
    const proxy = await startEmbedded({
      policy: allowing(...endpoints),
      hosts: [...hosts, "parent.example"],
      files: { auth: `user:${password}\n` },
      settings: `[proxy]\nupstream_proxy_auth_file = "auth"\nupstream_proxy_auth_allow_insecure = ${!tls}`,
      options: { upstreamProxy: `${tls ? "https" : "http"}://parent.example:${parent.port}`, ...options },
    });
    return { parent, proxy };
  }

  test("every kind of traffic goes to the checked address, after policy", async () => {
    const secure = await startOrigin(echo);
    new WebSocketServer({ server: secure.server }).on("connection", (peer) => peer.send("hello"));
    const h2 = await startOrigin(echo, { http2: true });
    const plain = await startOrigin(echo, { tls: false });
    const raw = await listen(createServer((socket) => socket.end("banner")));
    const ports = [secure.port, h2.port, plain.port];
    const { parent, proxy } = await setUp([
      { host: HOST, ports },
      { host: HOST, port: raw.port, protocol: "tcp" },
    ]);

    expect((await request(proxy, "https://unlisted.example/")).status).toBe(403);
    const { messages } = await webSocket(proxy, `wss://${HOST}:${secure.port}/`);
    await expect.poll(() => messages).toEqual(["hello"]);
    expect((await request(proxy, `https://${HOST}:${h2.port}/`)).json().headers).not.toHaveProperty(
      "proxy-authorization",
    );
    expect((await request(proxy, `http://${HOST}:${plain.port}/`)).status).toBe(200);
    expect(await converse(await tunnel(proxy, `${HOST}:${raw.port}`), "")).toBe("banner");
    expect((await request(proxy, `https://${HOST}:${secure.port}/`)).status).toBe(200);
    expect(parent.targets).toEqual([...ports, raw.port, secure.port].map((port) => `127.0.0.1:${port}`));
  });

  test("by name, it works with no DNS here, unless addresses must be checked", async () => {
    const { port } = await startOrigin(echo);
    const endpoints = [
      { host: HOST, port },
      { host: "lan.example", port, allowed_ips: ["10.0.0.0/8"] },
    ];
    const { parent, proxy } = await setUp(endpoints, { upstreamProxyConnectByHostname: true }, { hosts: [] });
    expect((await request(proxy, `https://${HOST}:${port}/`)).status).toBe(200);
    expect((await request(proxy, `https://lan.example:${port}/`)).status).toBe(502);
    expect(parent.targets).toEqual([`${HOST}:${port}`]);
  });

  test("by name, plain HTTP goes as a URL, since most parents allow no CONNECT to port 80", async () => {
    const byName = { upstreamProxyConnectByHostname: true };
    const { proxy } = await setUp([{ host: HOST, port: 80 }], byName);
    expect((await request(proxy, `http://${HOST}/a?b`)).text).toBe(`asked for http://${HOST}/a?b`);
    const stranger = await setUp([{ host: HOST, port: 80 }], byName, { password: "wrong" });
    expect((await request(stranger.proxy, `http://${HOST}/`)).json().error).toBe("upstream_proxy_refused");
  });

  test("a listed domain is dialled directly", async () => {
    const { port } = await startOrigin(echo);
    const { parent, proxy } = await setUp([{ host: HOST, port }], { upstreamNoProxy: ["10.0.0.0/8, .shop.example"] });
    expect((await request(proxy, `https://${HOST}:${port}/`)).status).toBe(200);
    expect(parent.accepted()).toBe(0);
  });

  test("a parent that refuses or is down is never bypassed", async () => {
    const origin = await startOrigin(echo);
    const { parent, proxy } = await setUp([{ host: HOST, port: origin.port }], {}, { password: "wrong" });
    const ask = async () => (await request(proxy, `https://${HOST}:${origin.port}/`)).json();
    expect(await ask()).toMatchObject({ error: "upstream_proxy_refused", hint: expect.stringContaining("password") });
    parent.close();
    expect((await ask()).error).toBe("upstream_proxy_unreachable");
    expect(origin.accepted()).toBe(0);
  });
});
