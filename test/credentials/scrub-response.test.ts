import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { Body } from "../../src/http/body.ts";
import { HeaderList } from "../../src/http/headers.ts";
import type { Response } from "../../src/http/message.ts";
import { fakeToken, openShop, SHOP, streamOf, textOf } from "./harness.ts";

async function openExchange(url = SHOP) {
  const opened = await openShop({}, { secret: fakeToken("a/b+") });
  const { host, trace } = opened.begin(url);
  const scrubber = host.scrubber(trace);
  const scrub = (headers: Record<string, string>, body = Body.none, more = {}) =>
    scrubber?.response({
      kind: "response",
      status: 200,
      statusText: "OK",
      headers: HeaderList.from(Object.entries(headers)),
      body,
      ...more,
    } as never) as Response;
  return { ...opened, scrubber, scrub };
}

test("an echo in the head or the trailers becomes the placeholder", async () => {
  const { scrub, secret, placeholder, notes } = await openExchange();
  const response = scrub(
    {
      Location: `/login?token=${encodeURIComponent(secret)}&next=1`,
      [`x-${Buffer.from(secret).toString("hex")}`]: "1",
    },
    streamOf(["ok"], HeaderList.from([["grpc-message", `bad key ${secret}`]])),
    { statusText: `No such key ${secret}` },
  );
  expect(response.statusText).toBe(`No such key ${placeholder}`);
  expect(response.headers.raw).toEqual(["Location", `/login?token=${placeholder}&next=1`]);
  expect(await textOf(response.body)).toBe("ok");
  expect(response.body.trailers().raw).toEqual(["grpc-message", `bad key ${placeholder}`]);
  expect(notes.map(({ action, place }) => `${action} ${place}`)).toEqual(["scrubbed header", "scrubbed trailer"]);
});

test("a response with no secret keeps its bytes, length and validators", async () => {
  const { scrub, secret } = await openExchange();
  const headers = { ETag: `"${"0".repeat(64)}"`, "Content-Length": "21", "Accept-Ranges": "bytes" };
  const text = `ends like: ${secret.slice(0, 10)}`;
  const response = scrub(headers, Body.of(Buffer.from(text)));
  expect(response.headers.raw).toEqual(Object.entries(headers).flat());
  expect([response.body.length, await textOf(response.body)]).toEqual([21, text]);
});

test("a response that is compressed anyway arrives decoded and masked", async () => {
  const { scrub, secret } = await openExchange();
  const response = scrub({ "Content-Encoding": "gzip", "Content-Length": "9" }, Body.of(gzipSync(`<${secret}>`)));
  expect([response.headers.raw, response.body.length]).toEqual([[], undefined]);
  expect(await textOf(response.body)).toBe(`<${"*".repeat(secret.length)}>`);
});

test("a response that cannot be decoded is refused, but one with no body is not", async () => {
  const { scrub } = await openExchange();
  const REFUSED = { kind: "refusal", status: 502 };
  expect(scrub({ "content-encoding": "compress" }, streamOf(["x"]))).toMatchObject(REFUSED);
  expect(scrub({ "content-encoding": "gzip" }, streamOf(["x"]), { status: 206 })).toMatchObject(REFUSED);
  expect(scrub({ "content-encoding": "compress" }).body).toBe(Body.none);
});

test("every port of a bound host is scrubbed, and other hosts are left alone", async () => {
  const port = await openExchange(`${SHOP}:8443`);
  expect(port.scrub({ a: port.secret }).headers.get("a")).toBe(port.placeholder);
  expect((await openExchange("https://other.example")).scrubber).toBeUndefined();
});
