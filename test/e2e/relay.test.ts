import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { constants } from "node:http2";
import { PassThrough, Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { describe, expect, test } from "vitest";
import { open, request, whole } from "../support/client.ts";
import { echo, startOrigin, type Handler } from "../support/origin.ts";
import { allowing, startEmbedded } from "../support/proxy.ts";

const HOST = "api.shop.example";

const ROUTES = [true, false].flatMap((tls) =>
  [false, true].flatMap((fromHttp2) =>
    [false, true]
      // In clear text, only a client's own use of HTTP/2 says that the origin speaks it.
      .filter((toHttp2) => tls || fromHttp2 || !toHttp2)
      .map((toHttp2) => ({ tls, fromHttp2, toHttp2 })),
  ),
);

describe.each(ROUTES)(
  "tls: $tls, HTTP/2 client: $fromHttp2, HTTP/2 origin: $toHttp2",
  ({ tls, fromHttp2, toHttp2 }) => {
    async function setUp(handler: Handler = echo, endpoint: object = { access: "full" }) {
      const origin = await startOrigin(handler, { tls, http2: toHttp2 });
      const policy = allowing({ host: HOST, port: origin.port, protocol: "rest", ...endpoint });
      const proxy = await startEmbedded({ policy, hosts: [HOST] });
      const base = `${tls ? "https" : "http"}://${HOST}:${origin.port}`;
      const head = (path, ask = {}) => open(proxy, base + path, { http2: fromHttp2, ...ask });
      const send = (path, ask = {}) => request(proxy, base + path, { http2: fromHttp2, ...ask });
      const ending = () => proxy.events().find((event) => event.metadata.event_code === "end");
      return { origin, proxy, head, send, ending };
    }

    test("a request and its answer arrive as they were sent", async () => {
      const { send, origin } = await setUp();
      const answer = await send("/a;v=1//b%40?q=%2F&&x", {
        headers: { "x-note": "caf\xc3\xa9" },
        body: Buffer.from("hello"),
      });
      expect(answer.json()).toMatchObject({
        method: "POST",
        url: "/a;v=1//b%40?q=%2F&&x",
        headers: { "x-note": "caf\xc3\xa9", "content-length": "5" },
        body: "hello",
      });
      expect(answer.headers["x-openshell-request-id"]).toMatch(/^[0-9a-f-]{36}$/);
      expect(origin.requests[0].httpVersion).toBe(toHttp2 ? "2.0" : "1.1");
      expect(origin.requests[0].headers).not.toHaveProperty("accept-encoding");
    });

    test("rules refuse with an explanation, and nothing reaches the origin", async () => {
      const { send, origin, proxy } = await setUp(echo, { access: "read-only" });
      const answer = await send("/orders?card=1", { body: "x" });
      expect(answer.status).toBe(403);
      expect(answer.json()).toMatchObject({ error: "policy_denied", policy: "test", method: "POST", path: "/orders" });
      expect(answer.json().hint).toContain("/orders");
      expect(origin.accepted()).toBe(0);
      await expect.poll(proxy.auditText).toContain(answer.json().request_id);
      expect(proxy.auditText()).not.toContain("card");
    });

    test("requests from different connections share one to the origin", async () => {
      const { send, origin } = await setUp();
      await send("/warm");
      const before = origin.accepted();
      for (const ask of [{}, { body: "x" }, { method: "HEAD" }, { method: "PUT", body: "y" }]) {
        expect((await send("/", ask)).status).toBe(200);
      }
      expect(origin.accepted()).toBe(before);
    });

    test.each([
      ["HEAD", 200, "12"],
      ["GET", 304, undefined],
      ["GET", 204, undefined],
    ])("the answer to %s with status %i has no body", async (method, status, length) => {
      const { send } = await setUp((_, response) =>
        response.writeHead(status, length ? { "content-length": length } : {}).end(),
      );
      const answer = await send("/", { method });
      expect([answer.status, answer.headers["content-length"], answer.text]).toEqual([status, length, ""]);
    });

    test("repeated headers and trailers survive", async () => {
      const { send } = await setUp((_, response) => {
        response.setHeader("set-cookie", ["a=1", "b=2"]);
        response.write("body");
        response.addTrailers({ "x-checksum": "7" });
        response.end();
      });
      const answer = await send("/");
      expect(answer.headers["set-cookie"]).toEqual(["a=1", "b=2"]);
      expect([answer.text, answer.trailers["x-checksum"]]).toEqual(["body", "7"]);
    });

    test("an event stream's head and each event arrive before the next is written", async () => {
      const events = new PassThrough();
      const { head } = await setUp((_, response) => {
        response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
        events.pipe(response);
      });
      const { stream } = await head("/events");
      const received = stream[Symbol.asyncIterator]();
      for (const event of ["data: 1\n\n", "data: 2\n\n"]) {
        events.write(event);
        expect(String((await received.next()).value)).toBe(event);
      }
    });

    test("a large body streams both ways at once, intact", async () => {
      const { head } = await setUp((incoming, response) => pipeline(incoming, response));
      const bytes = randomBytes(8 << 20);
      const chunks = Array.from({ length: 128 }, (_, at) => bytes.subarray(at << 16, (at + 1) << 16));
      const answer = await whole(await head("/", { body: Readable.from(chunks) }));
      expect(createHash("sha256").update(answer.body).digest()).toEqual(createHash("sha256").update(bytes).digest());
    });

    test.each([{}, { "content-length": "100" }])(
      "a response that breaks off never looks whole (%j)",
      async (headers) => {
        let cut = () => {};
        const { head, ending } = await setUp((_, response) => {
          response.writeHead(200, headers).write("part");
          // With no error, an HTTP/2 stream is reset with code 0, which Node reports like a clean end.
          cut = () => response.destroy();
        });
        const { stream } = await head("/");
        await once(stream, "readable");
        cut();
        await expect(buffer(stream)).rejects.toThrow();
        await expect.poll(ending).toMatchObject({ status: "Failure" });
      },
    );

    test("an upload that breaks off never looks whole", async () => {
      let outcome: string | undefined;
      const { proxy, head, origin } = await setUp((incoming, response) => {
        response.writeHead(200).write("go on");
        const stream = Reflect.get(incoming, "stream") ?? incoming;
        incoming.resume();
        stream.on("close", () => (outcome = (toHttp2 ? stream.rstCode === 0 : incoming.complete) ? "whole" : "broken"));
      });
      const body = new PassThrough();
      body.write("part");
      const { abort } = await head("/", { body });
      abort();
      await expect.poll(() => outcome).toBe("broken");
      await expect.poll(proxy.auditText).toContain("client_disconnected");
      expect(origin.requests).toHaveLength(1);
    });

    test("a client that leaves a silent response has it cancelled", async () => {
      let cancelled = false;
      const { head } = await setUp((_, response) => {
        response.writeHead(200).write("first");
        response.on("close", () => (cancelled = true));
      });
      const { stream, abort } = await head("/");
      await once(
        stream.on("error", () => {}),
        "readable",
      );
      abort();
      await expect.poll(() => cancelled).toBe(true);
    });

    test("an origin that is down is a failure, not a denial", async () => {
      const { send, origin } = await setUp();
      origin.close();
      const answer = await send("/");
      expect([answer.status, answer.json().error]).toEqual([502, "upstream_unreachable"]);
    });
  },
);

test("a POST that an HTTP/2 origin says it never acted on is sent again", async () => {
  const origin = await startOrigin(
    (incoming, response) =>
      origin.requests.length === 2
        ? Reflect.get(incoming, "stream")
            .on("error", () => {})
            .close(constants.NGHTTP2_REFUSED_STREAM)
        : echo(incoming, response),
    { http2: true },
  );
  const proxy = await startEmbedded({ policy: allowing({ host: HOST, port: origin.port }), hosts: [HOST] });
  for (const body of ["first", "second"]) {
    expect((await request(proxy, `https://${HOST}:${origin.port}/`, { body })).json().body).toBe(body);
  }
  expect(origin.requests).toHaveLength(3);
});

test("streams that ran their course are not reset at an HTTP/2 origin", async () => {
  const codes: number[] = [];
  const origin = await startOrigin(
    (incoming, response) => {
      const stream = Reflect.get(incoming, "stream");
      stream.on("close", () => codes.push(stream.rstCode));
      incoming.once("data", () => response.end("ok"));
    },
    { http2: true },
  );
  const proxy = await startEmbedded({ policy: allowing({ host: HOST, port: origin.port }), hosts: [HOST] });
  const send = () => request(proxy, `https://${HOST}:${origin.port}/`, { body: "small" });
  await Promise.all(Array.from({ length: 40 }, send));
  await expect.poll(() => codes).toEqual(Array(40).fill(0));
});
