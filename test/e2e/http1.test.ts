import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import { buffer } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { converse, dial, open, record, request, secureTunnel, tunnel } from "../support/client.ts";
import { echo, listen, startOrigin, type Handler } from "../support/origin.ts";
import { allowing, startEmbedded } from "../support/proxy.ts";

const HOST = "api.shop.example";

async function setUp(handler: Handler = echo, access = "full") {
  const origin = await startOrigin(handler);
  const proxy = await startEmbedded({
    policy: allowing({ host: HOST, port: origin.port, protocol: "rest", access }),
    hosts: [HOST],
  });
  const connect = (options = {}) => secureTunnel(proxy, HOST, origin.port, options);
  const head = (line: string, ...more: string[]) =>
    [line, `Host: ${HOST}:${origin.port}`, ...more, "", ""].join("\r\n");
  return { origin, proxy, connect, head };
}

/** An origin that answers each request head with whatever `answer` does. */
async function scripted(answer: (socket: Socket, nth: number) => void) {
  const received: string[] = [];
  const origin = await listen(
    createServer((socket) => {
      let nth = 0;
      socket.on("data", (chunk) => {
        if (!chunk.includes("HTTP/1.1")) return;
        received.push(chunk.toString("latin1"));
        answer(socket, nth++);
      });
    }),
  );
  const proxy = await startEmbedded({ policy: allowing({ host: HOST, port: origin.port }), hosts: [HOST] });
  return { proxy, origin, received, url: `http://${HOST}:${origin.port}/` };
}

describe("framing", () => {
  test.each([
    ["a length and chunks", ["Content-Length: 5", "Transfer-Encoding: chunked"], "0\r\n\r\n"],
    ["two lengths", ["Content-Length: 1", "Content-Length: 2"], "ab"],
    ["a coding before chunked", ["Transfer-Encoding: gzip, chunked"], "0\r\n\r\n"],
    ["identity, then chunked", ["Transfer-Encoding: identity", "Transfer-Encoding: chunked"], "0\r\n\r\n"],
    ["an empty coding beside a length", ["Transfer-Encoding:", "Content-Length: 1"], "a"],
    ["a folded header", ["X-A: 1", " 2"], ""],
    ["a bare line feed", ["X-A: 1\nX-B: 2"], ""],
    ["a header that is not UTF-8", ["X-A: \xff"], ""],
    ["Connection naming the length", ["Connection: content-length", "Content-Length: 1"], "a"],
    ["a bad chunk size", ["Transfer-Encoding: chunked"], "1\r\na\r\nzz\r\n"],
    ["a credential as a trailer", ["Transfer-Encoding: chunked"], "1\r\na\r\n0\r\nAuthorization: x\r\n\r\n"],
  ])("%s gets 400, and the origin no whole request", async (_, headers, body) => {
    let completed = 0;
    const { connect, head, proxy } = await setUp(async (incoming, response) => {
      await buffer(incoming);
      response.end(String(++completed));
    });
    const answer = await converse(await connect(), head("POST / HTTP/1.1", ...headers) + body);
    expect(answer).toMatch(/^HTTP\/1.1 400 [^]*"error": "invalid_request"/);
    await expect.poll(proxy.auditText).toContain(/"request_id": "(.*)"/.exec(answer)?.[1]);
    expect(completed).toBe(0);
  });

  test.each(["GET / HTTP/2.0", "FETCH / HTTP/1.1", "OPTIONS * HTTP/1.1"])("%s gets 400", async (line) => {
    const { connect, head, origin } = await setUp();
    expect(await converse(await connect(), head(line))).toMatch(/^HTTP\/1.1 400 [^]*"hint"/);
    expect(origin.accepted()).toBe(0);
  });

  test("a DELETE keeps its body framed, and a POST without one is not chunked", async () => {
    const { connect, head, origin } = await setUp();
    const chunked = `${head("DELETE / HTTP/1.1", "Transfer-Encoding: chunked")}2\r\nhi\r\n0\r\nX-Sum: 1\r\n\r\n`;
    const answer = await converse(await connect(), chunked + head("POST / HTTP/1.1", "Connection: close"));
    expect(answer).toContain('"trailers":{"x-sum":"1"},"body":"hi"');
    expect(origin.requests[1].headers).toMatchObject({ "content-length": "0" });
  });

  test("pipelined requests are judged in turn, and none after a refusal is sent", async () => {
    const { connect, head, origin } = await setUp(echo, "read-only");
    const lines = ["GET /1 HTTP/1.1", "GET /2 HTTP/1.1", "POST /3 HTTP/1.1", "GET /4 HTTP/1.1"];
    const answer = await converse(await connect(), lines.map((line) => head(line)).join(""));
    expect(answer.match(/HTTP\/1.1 \d+/g)).toEqual(["HTTP/1.1 200", "HTTP/1.1 200", "HTTP/1.1 403"]);
    expect(origin.requests.map(({ url }) => url)).toEqual(["/1", "/2"]);
  });

  test("a request before a malformed one is answered first", async () => {
    const { connect, head } = await setUp();
    const answer = await converse(await connect(), `${head("GET / HTTP/1.1")}\x01\x02\r\n\r\n`);
    expect(answer.match(/HTTP\/1.1 \d{3}/g)).toEqual(["HTTP/1.1 200", "HTTP/1.1 400"]);
  });

  test("hop-by-hop headers stay behind, and an offer of h2c is dropped", async () => {
    const { connect, head, origin } = await setUp();
    const offer = [
      "Connection: Upgrade, HTTP2-Settings, X-Hop, close",
      "Upgrade: h2c",
      "HTTP2-Settings: AA",
      "X-Hop: 1",
    ];
    const rest = ["Proxy-Authorization: Basic eA==", "x-KEPT: 1", "X-Kept: 2", "Content-Length: 2"];
    expect(await converse(await connect(), `${head("POST / HTTP/1.1", ...offer, ...rest)}hi`)).toContain('"body":"hi"');
    expect(origin.requests[0].rawHeaders.slice(2)).toEqual([
      "x-KEPT",
      "1",
      "X-Kept",
      "2",
      "Content-Length",
      "2",
      "Connection",
      "keep-alive",
    ]);
  });
});

describe("clients", () => {
  test("Expect: 100-continue gets one 100, only once the request is allowed", async () => {
    const { connect, head } = await setUp(echo, "read-write");
    const expecting = (method) => head(`${method} / HTTP/1.1`, "Expect: 100-continue", "Content-Length: 2");
    expect(await converse(await connect(), expecting("DELETE"))).toMatch(/^HTTP\/1.1 403 /);

    const socket = await connect();
    const seen = record(socket);
    socket.write(expecting("POST"));
    await expect.poll(() => seen.text).toBe("HTTP/1.1 100 Continue\r\n\r\n");
    socket.write("hi");
    await expect.poll(() => seen.text).toContain('"body":"hi"');
    expect(seen.text.match(/100 Continue/g)).toHaveLength(1);
  });

  test("one that is still uploading gets to read its refusal", async () => {
    const { proxy, origin } = await setUp(echo, "read-only");
    const socket = await secureTunnel(proxy, HOST, origin.port);
    const body = Buffer.alloc(32 << 20);
    socket.pause().write(`POST / HTTP/1.1\r\nHost: ${HOST}:${origin.port}\r\nContent-Length: ${body.length}\r\n\r\n`);
    expect(await new Promise((resolve) => socket.write(body, resolve))).toBeFalsy();
    expect(String(await buffer(socket))).toContain("policy_denied");
  });

  test("one that half-closes after its request gets the answer", async () => {
    const { proxy, origin, url } = await scripted((socket) =>
      setTimeout(() => socket.write("HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"), 100),
    );
    const socket = await tunnel(proxy, `${HOST}:${origin.port}`, { allowHalfOpen: true });
    socket.end(`GET / HTTP/1.1\r\nHost: ${new URL(url).host}\r\n\r\n`);
    expect(String(await buffer(socket))).toMatch(/ok$/);
  });

  test("an https URL without CONNECT goes upstream over TLS", async () => {
    const { proxy, origin } = await setUp();
    const answer = await converse(
      await dial(proxy.port),
      `GET https://${HOST}:${origin.port}/x HTTP/1.1\r\nHost: forged.example\r\nConnection: close\r\n\r\n`,
    );
    expect(answer).toContain(`"host":"${HOST}:${origin.port}"`);
  });

  test.each([
    ["GET / HTTP/1.1\r\nHost: a.example", "invalid_request"],
    ["GET ftp://a.example/ HTTP/1.1", "unsupported_proxy_scheme"],
    ["GET http://user@a.example/ HTTP/1.1", "invalid_request"],
  ])("%j is no proxy request", async (head, error) => {
    const { proxy } = await setUp();
    expect(await converse(await dial(proxy.port), `${head}\r\n\r\n`)).toContain(`"error": "${error}"`);
  });

  test("for HTTP/1.0, a close ends a whole body and a reset a broken one", async () => {
    let broken = false;
    const { proxy, url } = await scripted((socket) => {
      socket.write(`HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\npart\r\n${broken ? "" : "0\r\n\r\n"}`);
      if (broken) setTimeout(() => socket.destroy(), 50);
    });
    for (broken of [false, true]) {
      const socket = await dial(proxy.port);
      const seen = record(socket);
      socket.write(`GET ${url} HTTP/1.0\r\n\r\n`);
      await expect.poll(() => seen.closed).toBe(true);
      expect(seen.text).toMatch(/\r\n\r\npart$/);
      expect(seen.error).toBe(broken ? "ECONNRESET" : undefined);
    }
  });
});

describe("origins", () => {
  const OK = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";

  test("a body that ends with the connection arrives whole, unless that end is a reset", async () => {
    let origin: Socket | undefined;
    const { proxy, url } = await scripted((socket) => (origin = socket).write("HTTP/1.1 200 OK\r\n\r\nall"));
    const clean = await open(proxy, url);
    origin?.end();
    expect(String(await buffer(clean.stream))).toBe("all");

    const cut = await open(proxy, url);
    await once(cut.stream, "readable");
    origin?.resetAndDestroy();
    await expect(buffer(cut.stream)).rejects.toThrow();
  });

  test.each([
    [{ method: "GET" }, 200, 3],
    [{ method: "PUT", body: "again" }, 200, 3],
    [{ method: "POST", body: "once" }, 502, 2],
  ])("when a pooled connection turns out dead, %j gets %i", async (ask, status, sent) => {
    const { proxy, url, received } = await scripted((socket, nth) => (nth === 0 ? socket.write(OK) : socket.destroy()));
    await request(proxy, url);
    expect((await request(proxy, url, ask)).status).toBe(status);
    expect(received).toHaveLength(sent);
  });

  test("early hints are passed on", async () => {
    const { proxy, url } = await scripted((socket) =>
      socket.write(`HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n${OK}`),
    );
    const answer = await converse(await dial(proxy.port), `GET ${url} HTTP/1.1\r\nConnection: close\r\n\r\n`);
    expect(answer).toMatch(/^HTTP\/1.1 103 [^\r]*\r\nLink: <\/a>\r\n\r\nHTTP\/1.1 200 OK/);
  });

  test.each([
    "HTTP/1.1 101 Switching Protocols\r\nConnection: upgrade\r\nUpgrade: websocket\r\n\r\n",
    "HTTP/1.1 200 OK\r\nTransfer-Encoding: gzip, chunked\r\n\r\n0\r\n\r\n",
    "HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nab",
    "not HTTP\r\n\r\n",
  ])("%j gets the client a 502", async (bytes) => {
    const { proxy, url } = await scripted((socket) => socket.write(bytes));
    expect((await request(proxy, url)).json().error).toBe("upstream_failure");
  });

  test("an answer that nobody asked for is never given to the next request", async () => {
    const sockets: Socket[] = [];
    const { proxy, url, origin } = await scripted((socket) => sockets.push(socket) && socket.write(OK));
    await request(proxy, url);
    await new Promise((resolve) => sockets[0].write("HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\n", resolve));
    expect((await request(proxy, url)).text).toBe("ok");
    expect(origin.accepted()).toBe(2);
  });

  test("a certificate for another name, or from an unknown CA, is a 502 with the cause, and nothing is sent", async () => {
    const origin = await startOrigin(echo, { name: "other.example" });
    const policy = allowing({ host: HOST, port: origin.port }, { host: "127.0.0.1", port: origin.port });
    const untrusting = await startEmbedded({ policy, hosts: [HOST], options: { upstreamCa: [] } });
    const unknown = (await request(untrusting, `https://${HOST}:${origin.port}/`)).json();
    expect(unknown).toMatchObject({ error: "upstream_tls_failure", hint: expect.stringContaining("--upstream-ca") });

    const trusting = await startEmbedded({ policy, hosts: ["127.0.0.1"] });
    const misnamed = await request(trusting, `https://127.0.0.1:${origin.port}/`);
    expect([misnamed.status, misnamed.json().detail]).toEqual([502, expect.stringContaining("ALTNAME")]);
    expect(origin.requests).toEqual([]);
  });

  test("an address needs no server name, and IPv6 keeps its brackets in Host", async () => {
    const origin = await startOrigin(echo, { name: "::1" });
    const proxy = await startEmbedded({ policy: allowing({ host: "::1", port: origin.port }), hosts: ["::1"] });
    const answer = await request(proxy, `https://[::1]:${origin.port}/`);
    expect(answer.json().headers.host).toBe(`[::1]:${origin.port}`);
  });
});
