import { expect, test } from "vitest";
import { fakeTokens } from "../../../../bench/secrets-sample/fakes.ts";
import { secrets } from "../../../../src/middleware/builtin/secrets/index.ts";
import { testMiddleware } from "../../../../src/sdk/index.ts";

const token = fakeTokens("stage").find(({ kind }) => kind === "github").text;
const mask = "[REDACTED]".padEnd(token.length, "*");
const basic = (password) => `Basic ${btoa(`me:${password}`)}`;
const split = [`a ${token.slice(0, 9)}`, `${token.slice(9)} b`];
const found = [{ type: "secret.github", count: 1, severity: "high" }];

test("headers are masked line by line, also inside Basic credentials and in a name", async () => {
  const headers = { "x-list": ["one", token], authorization: basic(token), [token]: "1", "x-clean": "yes" };
  const result = await (await testMiddleware(secrets)).request({ headers });
  expect(result.headers).toEqual({ "x-list": `one, ${mask}`, authorization: basic(mask), "x-clean": "yes" });
  expect(result.findings).toMatchObject([{ count: 3 }]);
});

test.each([
  ["redact", { outcome: "allow", text: `a ${mask} b` }],
  ["report", { outcome: "allow", text: `a ${token} b` }],
  ["deny", { outcome: "deny", code: "secret_detected", text: expect.stringMatching(/^(a )?$/) }],
])("mode %s treats every kind of traffic alike", async (mode, expected) => {
  const stage = await testMiddleware(secrets, { mode });
  const whole = split.join("");
  const results = await Promise.all([
    stage.request({ body: whole }),
    stage.request({ body: split }),
    stage.response({ body: whole }),
    stage.response({ headers: { "content-type": "text/event-stream" }, body: split }),
    stage.clientMessages([whole]),
    stage.serverMessages([Buffer.from(whole)]),
  ]);
  for (const result of results) expect(result).toMatchObject({ ...expected, findings: found });
});

test("a token at the very end of a stream is not let out", async () => {
  expect((await (await testMiddleware(secrets)).request({ body: ["a ", token] })).text).toBe(`a ${mask}`);
});

test("what comes back can have a mode of its own", async () => {
  const stage = await testMiddleware(secrets, { mode: "deny", inbound: "off" });
  expect((await stage.request({ body: token })).outcome).toBe("deny");
  expect(await stage.response({ status: 206, body: token })).toMatchObject({ text: token, findings: [] });
  expect(await stage.serverMessages([token])).toMatchObject({ text: token, findings: [] });
});

test("a clean body passes as it is, also when it ends like the start of a token", async () => {
  const result = await (await testMiddleware(secrets)).response({ body: ["ask", " sk-", "x gh"] });
  expect(result).toMatchObject({ outcome: "allow", text: "ask sk-x gh", findings: [] });
});

test("a gRPC message goes on as soon as it is whole, and a token cut inside one is masked", async () => {
  const frame = (text) => Buffer.concat([Buffer.from([0, 0, 0, text.length >> 8, text.length]), Buffer.from(text)]);
  const long = frame(`${" ".repeat(300)}${token}`);
  const body = [frame("ping"), frame(""), long.subarray(0, 3), long.subarray(3, 320), long.subarray(320), frame("sk-")];
  const { chunks } = await (
    await testMiddleware(secrets)
  ).request({ headers: { "content-type": "application/grpc" }, body });
  expect(chunks.map(({ length }) => length)).toEqual([9, 5, 3, 302, 40, 8]);
  expect(String(chunks[4])).toBe(mask);
});

const ranged = (range, status = 206) => ({
  status,
  headers: { "content-range": `bytes ${range}` },
  body: `a ${token}`,
});

test("a range is refused, unless it is all of the file or none of it", async () => {
  const stage = await testMiddleware(secrets);
  for (const range of ["0-41/43", "1-42/43", "0-41/*"]) {
    expect(await stage.response(ranged(range))).toMatchObject({ outcome: "fail", code: "body_partial" });
  }
  for (const sample of [ranged("0-41/42"), ranged("*/42", 416)]) {
    expect(await stage.response(sample)).toMatchObject({ text: `a ${mask}`, headers: sample.headers });
  }
});

test("report mode does not stop what it cannot read", async () => {
  const stage = await testMiddleware(secrets, { mode: "report" });
  expect((await stage.response(ranged("1-42/99"))).text).toBe(`a ${token}`);
  expect((await stage.request({ headers: { "content-encoding": "compress" }, body: "a" })).text).toBe("a");
});

test("a presigned link keeps its key id, which is public there", async () => {
  const id = fakeTokens("link").find(({ kind }) => kind === "aws_key_id").text;
  const location = `https://files.example/a?X-Amz-Credential=${id}%2F20270101`;
  const stage = await testMiddleware(secrets, { mode: "deny" });
  expect((await stage.response({ status: 302, headers: { location } })).headers).toEqual({ location });
  expect((await stage.request({ url: location, body: location.split(/(?=A[KS]IA)/) })).text).toBe(location);
  expect((await stage.request({ body: `id=${id}` })).outcome).toBe("deny");
});
