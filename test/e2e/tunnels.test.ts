import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import { connect as connectTls, createServer as createTlsServer } from "node:tls";
import { describe, expect, test } from "vitest";
import { converse, dial, record, request, secure, secureTunnel, sendConnect, tunnel } from "../support/client.ts";
import { listen, originCa, startOrigin } from "../support/origin.ts";
import { allowing, startEmbedded } from "../support/proxy.ts";

const HOST = "db.shop.example";

async function rawOrigin(serve: (socket: Socket) => void, endpoint: object) {
  const origin = await listen(createServer({ allowHalfOpen: true }, serve));
  const proxy = await startEmbedded({
    policy: allowing({ host: HOST, port: origin.port, ...endpoint }),
    hosts: [HOST],
  });
  return { origin, proxy, authority: `${HOST}:${origin.port}` };
}

describe("CONNECT", () => {
  test("a refusal gives its cause in the status line and what would allow it in the body", async () => {
    const proxy = await startEmbedded({ policy: allowing({ host: HOST, port: 443 }) });
    const answer = await request(proxy, "https://paste.example/");
    expect(answer.status).toBe(403);
    expect(answer.statusText).toContain("paste.example:443");
    expect(answer.json()).toMatchObject({ error: "policy_denied", hint: expect.stringContaining("paste.example") });
  });

  test("a name that does not resolve is a failure, not a denial", async () => {
    const proxy = await startEmbedded({ policy: allowing({ host: HOST, port: 443 }) });
    const answer = await request(proxy, `https://${HOST}/`);
    expect([answer.status, answer.json().error]).toEqual([502, "upstream_dns_failure"]);
  });

  test.each(["a b.example:443", "a%2e.example:443", "u@a.example:443", "[a.example]:443", "a.example", "a.example:0"])(
    "%s is no destination",
    async (target) => {
      const proxy = await startEmbedded({ policy: allowing({ host: "a.example", port: 443 }), hosts: ["a.example"] });
      expect(await converse(await dial(proxy.port), `CONNECT ${target} HTTP/1.1\r\n\r\n`)).toMatch(/^HTTP\/1.1 400 /);
    },
  );

  test("another spelling of the host is the same destination", async () => {
    const origin = await startOrigin();
    const proxy = await startEmbedded({ policy: allowing({ host: HOST, port: origin.port }), hosts: [HOST] });
    const socket = await secure(proxy, await tunnel(proxy, `DB.Shop.Example.:${origin.port}`), HOST);
    await converse(socket, `GET / HTTP/1.1\r\nHost: db.SHOP.example.:${origin.port}\r\nConnection: close\r\n\r\n`);
    expect(origin.requests[0].headers.host).toBe(`${HOST}:${origin.port}`);
  });

  test("a request may follow CONNECT without waiting for the answer", async () => {
    const origin = await startOrigin(undefined, { tls: false });
    const proxy = await startEmbedded({ policy: allowing({ host: HOST, port: origin.port }), hosts: [HOST] });
    const at = `${HOST}:${origin.port}`;
    const both = `CONNECT ${at} HTTP/1.1\r\n\r\nGET /early HTTP/1.1\r\nHost: ${at}\r\nConnection: close\r\n\r\n`;
    expect(await converse(await dial(proxy.port), both)).toContain('"url":"/early"');
  });

  test("a client that does not trust the CA leaves an audit event that says so", async () => {
    const proxy = await startEmbedded({ policy: allowing({ host: HOST, port: 443 }), hosts: [HOST] });
    await once(connectTls({ socket: await tunnel(proxy, `${HOST}:443`), servername: HOST }), "error");
    await expect.poll(proxy.auditText).toContain("client_tls_failure");
  });
});

describe("every request in a tunnel must name the tunnel's destination", () => {
  async function setUp() {
    const origin = await startOrigin();
    const policy = allowing({ host: HOST, port: origin.port }, { host: "other.example", port: origin.port });
    return { origin, proxy: await startEmbedded({ policy, hosts: [HOST, "other.example"] }) };
  }

  test.each([
    ["another host", (port) => `GET / HTTP/1.1\r\nHost: other.example:${port}`, 403],
    ["the default port", () => `GET / HTTP/1.1\r\nHost: ${HOST}`, 403],
    ["another URL", (port) => `GET https://other.example:${port}/ HTTP/1.1\r\nHost: ${HOST}:${port}`, 403],
    ["no host", () => "GET / HTTP/1.1", 400],
    ["two hosts", (port) => `GET / HTTP/1.1\r\nHost: ${HOST}:${port}\r\nHost: ${HOST}:${port}`, 400],
    ["a second tunnel", (port) => `CONNECT other.example:${port} HTTP/1.1`, 400],
  ])("%s, after a good request", async (_, head, status) => {
    const { origin, proxy } = await setUp();
    const socket = await secureTunnel(proxy, HOST, origin.port);
    socket.write(`GET /good HTTP/1.1\r\nHost: ${HOST}:${origin.port}\r\n\r\n`);
    await once(socket, "data");
    expect(await converse(socket, `${head(origin.port)}\r\n\r\n`)).toContain(`HTTP/1.1 ${status} `);
    expect(origin.requests.map(({ url }) => url)).toEqual(["/good"]);
  });

  test("another TLS server name", async () => {
    const { origin, proxy } = await setUp();
    const socket = await secureTunnel(proxy, HOST, origin.port, {
      servername: "other.example",
      checkServerIdentity: () => undefined,
    });
    const answer = await converse(socket, `GET / HTTP/1.1\r\nHost: ${HOST}:${origin.port}\r\n\r\n`);
    expect(answer).toContain("request_authority_mismatch");
    expect(origin.accepted()).toBe(0);
  });

  test("another :authority", async () => {
    const { origin, proxy } = await setUp();
    const headers = { ":authority": `other.example:${origin.port}` };
    const answer = await request(proxy, `https://${HOST}:${origin.port}/`, { http2: true, headers });
    expect(answer.json().error).toBe("request_authority_mismatch");
  });
});

describe("raw bytes", () => {
  test("tls: skip lets the client see the origin's own certificate and show its own", async () => {
    const server = createTlsServer(
      { ...originCa.issue(HOST), requestCert: true, rejectUnauthorized: false },
      (socket) => socket.end(socket.getPeerCertificate().subjectaltname ?? ""),
    );
    const { port } = await listen(server);
    const proxy = await startEmbedded({ policy: allowing({ host: HOST, port, tls: "skip" }), hosts: [HOST] });
    const socket = await secureTunnel(proxy, HOST, port, { ca: originCa.pem, ...originCa.issue("agent.example") });
    expect(await converse(socket, "")).toBe("DNS:agent.example");
  });

  test("tls: skip reports a failed dial instead of confirming the tunnel", async () => {
    const { origin, proxy, authority } = await rawOrigin(() => {}, { tls: "skip" });
    origin.close();
    expect((await sendConnect(proxy, authority)).response.statusCode).toBe(502);
  });

  test("a client that half-closes still gets the reply, and the sizes are audited", async () => {
    const { proxy, authority } = await rawOrigin(
      (socket) => socket.resume().on("end", () => socket.end("goodbye")),
      {},
    );
    const socket = await tunnel(proxy, authority, { allowHalfOpen: true });
    const seen = record(socket);
    socket.end("\x00hello");
    await expect.poll(() => seen).toEqual({ text: "goodbye", closed: true, error: undefined });
    await expect
      .poll(() => proxy.events().find((event) => event.metadata.event_code === "end"))
      .toMatchObject({ status: "Success", traffic: { bytes_out: 6, bytes_in: 7 } });
  });

  test("with protocol: tcp the server may speak first", async () => {
    const { proxy, origin, authority } = await rawOrigin((socket) => socket.pipe(socket).write("220 ready\n"), {
      protocol: "tcp",
    });
    const socket = await tunnel(proxy, authority);
    const seen = record(socket);
    await expect.poll(() => seen.text).toBe("220 ready\n");
    socket.write("QUIT\n");
    await expect.poll(() => seen.text).toBe("220 ready\nQUIT\n");
    expect(origin.accepted()).toBe(1);
  });

  test("an origin's reset reaches the client as a reset", async () => {
    const { proxy, authority } = await rawOrigin((socket) => socket.once("data", () => socket.resetAndDestroy()), {});
    const socket = await tunnel(proxy, authority);
    const seen = record(socket);
    socket.write("\x00");
    await expect.poll(() => seen.error).toBe("ECONNRESET");
  });

  test.each(["\x00\x01binary", "FETCH / HTTP/1.1\r\n\r\n", "\r\nPOST / HTTP/1.1\r\n\r\n"])(
    "%j is refused where there are HTTP rules",
    async (bytes) => {
      const { proxy, origin, authority } = await rawOrigin(() => {}, { protocol: "rest", access: "read-only" });
      expect(await converse(await tunnel(proxy, authority), bytes)).toContain("unsupported_l7_protocol");
      expect(origin.accepted()).toBe(0);
    },
  );

  test("a method sent a byte at a time is still HTTP", async () => {
    const { proxy, authority } = await rawOrigin(() => {}, {});
    const socket = await tunnel(proxy, authority);
    for (const byte of "GET") await new Promise((resolve) => socket.write(byte, () => setTimeout(resolve, 60)));
    expect(await converse(socket, " / HTTP/1.1\r\nHost: other.example\r\n\r\n")).toContain(
      "request_authority_mismatch",
    );
  });
});
