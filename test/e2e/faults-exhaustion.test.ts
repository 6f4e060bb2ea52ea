import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { Socket, connect } from "node:net";
import { describe, expect, test } from "vitest";
import { WebSocketServer } from "ws";
import { converse, dial, record, request, tunnel, webSocket } from "../support/client.ts";
import { echo, startOrigin } from "../support/origin.ts";
import { allowing, exec, startCommand, startEmbedded } from "../support/proxy.ts";
import { HOST, WEBSOCKET_HEADERS, times } from "../support/site.ts";
import { needs } from "../support/tools.ts";

describe.runIf(process.platform === "linux" && needs("prlimit"))("out of file descriptors", () => {
  const DESCRIPTORS = 96;

  async function setUp(kinds: object[] = [{}], binary = "/**") {
    const origin = await startOrigin(echo, { tls: false });
    new WebSocketServer({ server: origin.server }).on("connection", (peer) =>
      peer.on("message", () => peer.send("ok")),
    );
    const endpoints = kinds.map((kind) => ({ host: HOST, port: origin.port, ...kind }));
    const proxy = await startCommand({
      policy: { version: 1, network_policies: { test: { endpoints, binaries: [{ path: binary }] } } },
      hosts: [HOST],
      args: ["--admin", "127.0.0.1:0"],
    });
    await expect.poll(proxy.diagnostics).toContain("console: ");
    const admin = await dial(Number(/console: http:\/\/[\d.]+:(\d+)/.exec(proxy.diagnostics())?.[1]));
    await exec("prlimit", [`--pid=${proxy.child.pid}`, `--nofile=${DESCRIPTORS}`]);
    const inUse = () => readdirSync(`/proc/${proxy.child.pid}/fd`).length;

    /** Opens idle connections until the proxy has no descriptor left. Resolves to a function that closes them. */
    async function exhaust() {
      const sockets = await times(DESCRIPTORS, () => dial(proxy.port));
      const seen = sockets.map(record);
      await expect.poll(() => seen.some(({ closed }) => closed)).toBe(true);
      return async () => {
        for (const socket of sockets) socket.destroy();
        await expect.poll(inUse).toBeLessThan(DESCRIPTORS - 30);
      };
    }
    return { origin, proxy, admin, exhaust, url: `http://${HOST}:${origin.port}` };
  }

  test("it sheds connections, says that it is unhealthy, and serves again once some are free", async () => {
    const { proxy, admin, exhaust, url } = await setUp();
    const early = await dial(proxy.port);
    const release = await exhaust();

    const health = record(admin);
    admin.write("GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n");
    await expect.poll(() => health.text).toMatch(/^HTTP\/1.1 503 /);
    expect(await converse(early, `GET ${url}/ HTTP/1.1\r\n\r\n`)).toMatch(/^HTTP\/1.1 50[23] [^]*EMFILE/);

    await release();
    expect((await request(proxy, url)).status).toBe(200);
    admin.write("GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n");
    await expect.poll(() => health.text).toContain("HTTP/1.1 200 ");
  });

  test("a policy that was saved meanwhile comes into force", async () => {
    const { proxy, exhaust, url } = await setUp();
    const release = await exhaust();
    writeFileSync(proxy.policyFile, "version: 1\n");
    await expect.poll(proxy.diagnostics).toContain("not reloaded");
    await release();
    await expect.poll(async () => (await request(proxy, url)).status).toBe(403);
  });

  test("programs are identified again, though the first search could not start", async () => {
    const { proxy, exhaust, url } = await setUp([{}], process.execPath);
    const early = await dial(proxy.port);
    const release = await exhaust();
    expect(await converse(early, `GET ${url}/ HTTP/1.1\r\n\r\n`)).toMatch(/^HTTP\/1.1 [45]0/);
    await release();
    expect((await request(proxy, url)).status).toBe(200);
  });

  test("WebSockets are inspected afterwards, though the first came when no code could be loaded", async () => {
    const { proxy, origin, exhaust, url } = await setUp([
      { path: "/plain", protocol: "rest", access: "full" },
      { path: "/live", protocol: "websocket", access: "full" },
    ]);
    // This leaves a pooled connection, so that the handshake needs no descriptor.
    const early = await tunnel(proxy, `${HOST}:${origin.port}`);
    early.write(`GET /plain HTTP/1.1\r\nHost: ${HOST}:${origin.port}\r\n\r\n`);
    await once(early, "data");
    const release = await exhaust();
    const seen = record(early);
    early.write(`GET /live HTTP/1.1\r\nHost: ${HOST}:${origin.port}\r\n${WEBSOCKET_HEADERS}\r\n\r\n`);
    await expect.poll(() => seen.text).toContain("HTTP/1.1 ");
    await release();

    const { socket, messages } = await webSocket(proxy, `${url.replace("http", "ws")}/live`);
    socket.send("hello");
    await expect.poll(() => messages).toEqual(["ok"]);
  });
});

describe("a flood of new host names", () => {
  /** From a range kept for benchmarks. The dialler here only records it. */
  const ADDRESS = "198.18.0.1";

  async function setUp(resolve: (host: string) => Promise<string[]>, settings = "") {
    const origin = await startOrigin(echo, { tls: false });
    const resolved: string[] = [];
    const dialled: string[] = [];
    const network = {
      resolve: (host: string) => (resolved.push(host), resolve(host)),
      connect({ host = "", port }) {
        if (host === "127.0.0.1") return connect(port, host);
        dialled.push(host);
        return new Socket().destroy(Object.assign(new Error("only recorded"), { code: "ECONNREFUSED" }));
      },
    };
    const proxy = await startEmbedded({
      policy: allowing(
        { host: HOST, port: origin.port },
        { host: "*.wild.example", port: 443, allowed_ips: [ADDRESS] },
      ),
      hosts: [HOST],
      settings,
      options: { network, ignoreBinaries: true },
    });
    return { proxy, resolved, dialled, url: `http://${HOST}:${origin.port}/` };
  }

  async function flood(count: number, ask: (nth: number) => Promise<{ status: number }>) {
    let next = 0;
    const statuses = new Set<number>();
    await times(20, async () => {
      while (next < count) statuses.add((await ask(next++)).status);
    });
    return [...statuses];
  }

  test("refused ones are never looked up, and each is in the audit log or one of its totals", async () => {
    const { proxy, resolved, url } = await setUp(async () => [ADDRESS]);
    const refused = flood(1000, (nth) => request(proxy, `https://n${nth}.other.example/`));
    expect((await request(proxy, url)).status).toBe(200);
    expect(await refused).toEqual([403]);
    expect(resolved).toEqual([]);

    await proxy.stop();
    const counts = proxy.events().map(({ metadata: { event_code: code }, action, count }) => {
      return code === "summary" ? count : Number(code === "decision" && action === "Denied");
    });
    expect(counts.reduce((sum, count) => sum + count)).toBe(1000);
  });

  test("allowed ones each get a certificate and an answer, far past the size of the cache", async () => {
    const { proxy, dialled, url } = await setUp(async () => [ADDRESS], "limits.cached_certificates = 8");
    const failed = flood(200, (nth) => request(proxy, `https://n${nth}.wild.example/`));
    expect((await request(proxy, url)).status).toBe(200);
    expect(await failed).toEqual([502]);
    expect(dialled).toEqual(Array(200).fill(ADDRESS));
  });

  test("those that time out leave no backlog in the resolver", async () => {
    // The system's resolver works through its questions a few at a time, and none can be taken back.
    const backlog: (() => void)[] = [];
    const stuck = () => new Promise<string[]>((resolve) => backlog.push(() => resolve([])));
    const resolve = async (host: string) => (host.startsWith("n") ? stuck() : [ADDRESS]);
    const { proxy, dialled, url } = await setUp(resolve, "limits.connect_timeout_ms = 1000");

    const answers = await times(400, (nth) => request(proxy, `https://n${nth}.wild.example/`));
    for (const { status } of answers) expect(status).toBeGreaterThanOrEqual(502);
    expect((await request(proxy, url)).status).toBe(200);
    expect(backlog.length).toBeLessThanOrEqual(64);

    for (const answer of backlog) answer();
    await request(proxy, "https://fresh.wild.example/");
    expect(dialled).toEqual([ADDRESS]);
  });
});
