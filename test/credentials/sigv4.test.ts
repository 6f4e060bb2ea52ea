import { createHash } from "node:crypto";
import { expect, onTestFinished, test, vi } from "vitest";
import { verifySignature } from "./aws-verifier.ts";
import { configure, fakeToken, MISMATCH, openVault, streamOf, UNAVAILABLE, type Sent } from "./harness.ts";

const BUCKET = "shop.s3.dualstack.eu-west-1.amazonaws.com";
const FAILED = { kind: "refusal", status: 403, error: "credential_signing_failed" };
const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");

async function openAws({ host = BUCKET, keys = {}, limits = {}, ...fields }: Record<string, unknown> = {}) {
  const env = { AWS_ACCESS_KEY_ID: fakeToken("id"), AWS_SECRET_ACCESS_KEY: fakeToken(), ...(keys as object) };
  const signing = { credential_binding: { provider: "aws" }, credential_signing: "sigv4", signing_service: "s3" };
  const endpoints = [
    { host, port: 443, protocol: "rest", access: "full", ...signing, ...fields },
    { host: "other.example", port: 443 },
  ];
  const opened = await openVault({ providers: { aws: { profile: "aws" } }, env, endpoints, limits } as never);
  const signature = {
    authorization: `AWS4-HMAC-SHA256 Credential=${opened.agent.AWS_ACCESS_KEY_ID}/20200101/x/y/aws4_request, SignedHeaders=host, Signature=0`,
    "x-amz-date": "20200101T000000Z",
    ...(opened.agent.AWS_SESSION_TOKEN && { "x-amz-security-token": opened.agent.AWS_SESSION_TOKEN }),
  };
  const call = (target: string, sent: Sent = {}, to = host as string) =>
    opened.send(`https://${to}${target}`, { ...sent, headers: { ...signature, ...(sent.headers as object) } as never });
  async function verified(target: string, sent: Sent = {}, to = host as string) {
    const got = await call(target, sent, to);
    if (got.kind === "refusal") return got;
    const method = sent.body === undefined ? "GET" : "POST";
    return verifySignature(
      { ...got, method, headers: { host: to, ...(got.headers as object) } } as never,
      env.AWS_SECRET_ACCESS_KEY,
    );
  }
  return { ...opened, env, call, verified };
}

test("gives the signature of the example in AWS's documentation", async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: new Date("2013-05-24T00:00:00Z") });
  onTestFinished(() => void vi.useRealTimers());
  const keys = { AWS_SECRET_ACCESS_KEY: ["wJalrXUtnFEMI", "K7MDENG", "bPxRfiCYEXAMPLEKEY"].join("/") };
  const { call } = await openAws({ host: "examplebucket.s3.amazonaws.com", signing_region: "us-east-1", keys });
  expect((await call("/test.txt", { headers: { Range: "bytes=0-9" } })).headers).toMatchObject({
    authorization: expect.stringMatching(/Signature=f0e8bdb87c964420e857bd35b5d6ed310bd44f0170aba48dd91039c6036bdb41$/),
  });
});

test("signs an S3 request with the real keys and the region of its host", async () => {
  const AWS_SESSION_TOKEN = fakeToken();
  const { verified, env, notes } = await openAws({ keys: { AWS_SESSION_TOKEN } });
  const headers = { "x-amz-meta-name": Buffer.from("zoë  b").toString("latin1") };
  expect(
    await verified("/a%20b//c(1)%C3%A9.txt?z=1&acl&a=%C3%A9&a=%2F&__proto__=x", { body: "hello", headers }),
  ).toEqual({
    accessKey: env.AWS_ACCESS_KEY_ID,
    region: "eu-west-1",
    service: "s3",
    payload: sha256("hello"),
    sessionToken: AWS_SESSION_TOKEN,
  });
  expect(notes).toEqual([{ kind: "credential", provider: "aws", action: "signed", place: "header", count: 1 }]);
});

test("the bundled profile signs for Bedrock, whose paths are escaped twice", async () => {
  const { verified } = await openAws();
  const target = `/model/${encodeURIComponent("arn:aws:bedrock:us-east-1:1:profile/m")}/invoke`;
  expect(await verified(target, { body: "{}" }, "bedrock-runtime.us-east-1.amazonaws.com")).toMatchObject({
    service: "bedrock",
    region: "us-east-1",
    sessionToken: undefined,
  });
});

test.each([
  ["sigv4", undefined, "hello", { payload: sha256("hello") }],
  ["sigv4", undefined, streamOf(["hello"]), { payload: "UNSIGNED-PAYLOAD" }],
  ["sigv4", sha256("before middleware"), "hello", { payload: sha256("hello") }],
  ["sigv4", "unsigned-payload", "hello", { payload: "UNSIGNED-PAYLOAD" }],
  ["sigv4", "STREAMING-UNSIGNED-PAYLOAD-TRAILER", "hello", { payload: "STREAMING-UNSIGNED-PAYLOAD-TRAILER" }],
  ["sigv4", "STREAMING-AWS4-HMAC-SHA256-PAYLOAD", "hello", FAILED],
  ["sigv4", sha256("over the limit"), "over the limit", { payload: sha256("over the limit") }],
  ["sigv4", undefined, "ten bytes!", { payload: sha256("ten bytes!") }],
  ["sigv4", undefined, "eleven byte", { status: 403, hint: expect.stringContaining("signed_body_bytes") }],
  ["sigv4:body", "UNSIGNED-PAYLOAD", streamOf(["hel", "lo"]), { payload: sha256("hello") }],
  ["sigv4:no_body", sha256("hello"), "hello", { payload: "UNSIGNED-PAYLOAD" }],
])("%s with the client's hash %s chooses the payload hash", async (mode, claim, body, expected) => {
  const { verified } = await openAws({ credential_signing: mode, limits: { signed_body_bytes: 10 } });
  expect(await verified("/key", { body, headers: claim ? { "x-amz-content-sha256": claim } : {} })).toMatchObject(
    expected,
  );
});

test("signs only a request that carries the access key's placeholder, to an endpoint that it is bound to", async () => {
  const { send, call, agent } = await openAws();
  const theirs = { authorization: "AWS4-HMAC-SHA256 Credential=THEIRS/20200101/x/y/aws4_request" };
  for (const sent of [{}, { headers: theirs }])
    expect(await send(`https://${BUCKET}/`, sent)).toMatchObject({ error: "credential_required" });
  expect(await call("/?X-Amz-Credential=THEIRS")).toMatchObject({ error: "credential_required" });
  expect(await call("/", {}, "other.example")).toMatchObject(MISMATCH);
  const wrongKey = { authorization: theirs.authorization.replace("THEIRS", agent.AWS_SECRET_ACCESS_KEY) };
  expect(await call("/", { headers: wrongKey })).toMatchObject(UNAVAILABLE);
});

test("a signing key is never put in a request", async () => {
  const fields = { credential_signing: undefined, signing_service: undefined, request_body_credential_rewrite: true };
  const { send, call, agent } = await openAws(fields);
  const key = agent.AWS_SECRET_ACCESS_KEY;
  expect(await send(`https://${BUCKET}/`, { headers: { authorization: key } })).toMatchObject(UNAVAILABLE);
  expect(await send(`https://${BUCKET}/`, { headers: { "content-type": "text/plain" }, body: key })).toMatchObject(
    UNAVAILABLE,
  );
  expect(await call("/")).toMatchObject({ ...FAILED, hint: expect.stringContaining("credential_signing") });
});

test("STS says who the caller is, and is not asked for new keys", async () => {
  const { verified } = await openAws({ host: "sts.eu-west-1.amazonaws.com", signing_service: "sts" });
  const body = "Action=GetCallerIdentity&Version=2011-06-15";
  expect(await verified("/", { body })).toMatchObject({ service: "sts" });
  expect(await verified("/", { body: "Action=GetSessionToken" })).toMatchObject(MISMATCH);
  expect(await verified("/?Action=GetSessionToken", { body })).toMatchObject(MISMATCH);
  expect(await verified("/", { body: streamOf(["Action=GetSessionToken"]) })).toMatchObject(MISMATCH);
});

test("a host with no region in its name needs one stated", async () => {
  const { call } = await openAws({ host: "shop.s3.amazonaws.com" });
  expect(await call("/")).toMatchObject({ ...FAILED, hint: expect.stringContaining("signing_region") });
});

test("a policy that asks for signing needs AWS keys bound there", async () => {
  const endpoints = [
    { host: BUCKET, port: 443, protocol: "rest", access: "full", credential_signing: "sigv4", signing_service: "s3" },
  ];
  await expect(configure({ providers: { aws: { profile: "aws" } }, endpoints })).rejects.toThrow(
    "credential_binding: { provider: aws }",
  );
});
