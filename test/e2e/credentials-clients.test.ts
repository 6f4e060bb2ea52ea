import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { Agent } from "node:https";
import { join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import Anthropic from "@anthropic-ai/sdk";
import { GetObjectCommand, PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import OpenAI from "openai";
import { fetch, ProxyAgent } from "undici";
import { expect, onTestFinished, test, vi } from "vitest";
import { stringify } from "yaml";
import { startAsHosts } from "../credentials/as-hosts.ts";
import { verifySignature } from "../credentials/aws-verifier.ts";
import { fakeToken } from "../credentials/harness.ts";
import { secureTunnel } from "../support/client.ts";
import { GIT_ENV, gitServer } from "../support/git-server.ts";
import { allowing, exec } from "../support/proxy.ts";
import { needs } from "../support/tools.ts";

/** What both inference SDKs take in order to go through the proxy. */
function through(proxy: { url: string; caFile: string }) {
  const dispatcher = new ProxyAgent({ uri: proxy.url, requestTls: { ca: readFileSync(proxy.caFile) } });
  onTestFinished(() => dispatcher.destroy());
  return { fetch, fetchOptions: { dispatcher }, maxRetries: 0 } as object;
}

test.runIf(needs("git"))("git clones a private repository, and pushes once the policy allows that", async () => {
  const GITHUB_TOKEN = fakeToken();
  const server = gitServer({ password: GITHUB_TOKEN });
  const { proxy, env } = await startAsHosts(server.handler, {
    args: ["--provider", "github"],
    hosts: ["github.com"],
    env: { GITHUB_TOKEN },
  });
  const git = (...args: string[]) => exec("git", args, { cwd: proxy.dir, env: { ...env, ...GIT_ENV } });

  expect(await git("clone", "https://github.com/acme/shop.git")).toMatchObject({ status: 0 });
  expect(readFileSync(join(proxy.dir, "shop/README.md"), "utf8")).toBe("hello\n");
  const inUrl = (token: string) => `https://x-access-token:${token}@github.com/acme/shop.git`;
  expect(await git("ls-remote", inUrl(env.GITHUB_TOKEN))).toMatchObject({ status: 0 });
  expect((await git("ls-remote", inUrl(fakeToken()))).stderr).toContain("403");

  // Large enough for git to send it in chunks.
  writeFileSync(join(proxy.dir, "shop/data.bin"), randomBytes(2 << 20));
  await git("-C", "shop", "add", ".");
  await git("-C", "shop", "commit", "--message=Second");
  expect((await git("-C", "shop", "push")).stderr).toContain("403");
  expect(server.git("log", "--format=%s")).toBe("First");

  const rules = [{ allow: { method: "POST", path: "/acme/shop.git/git-receive-pack" } }];
  writeFileSync(proxy.policyFile, stringify(allowing({ host: "github.com", port: 443, protocol: "rest", rules })));
  await expect.poll(async () => (await git("-C", "shop", "push")).status, { interval: 300 }).toBe(0);
  expect(server.git("log", "--format=%s")).toBe("Second\nFirst");

  await proxy.stop();
  expect(JSON.stringify(env) + proxy.auditText() + proxy.diagnostics()).not.toContain(GITHUB_TOKEN);
  expect(proxy.auditText()).toContain('"provider":"github"');
});

test("the OpenAI SDK streams a completion, and someone else's key is refused", async () => {
  const OPENAI_API_KEY = fakeToken();
  let finish: () => void;
  const { proxy, env, origin } = await startAsHosts(
    (request, response) => {
      if (request.headers.authorization !== `Bearer ${OPENAI_API_KEY}`) return response.writeHead(401).end();
      const event = (content: string) => `data: ${JSON.stringify({ choices: [{ delta: { content } }] })}\n\n`;
      finish = () => response.end(`${event(OPENAI_API_KEY)}data: [DONE]\n\n`);
      return response.writeHead(200, { "content-type": "text/event-stream" }).write(event("Your key is "));
    },
    { args: ["--provider", "openai"], hosts: ["api.openai.com"], env: { OPENAI_API_KEY } },
  );
  const complete = (apiKey: string) =>
    new OpenAI({ apiKey, baseURL: "https://api.openai.com/v1", ...through(proxy) }).chat.completions.create({
      model: "model",
      messages: [{ role: "user", content: `My environment is ${JSON.stringify(env)}` }],
      stream: true,
    });

  let text = "";
  for await (const chunk of await complete(env.OPENAI_API_KEY)) {
    // The origin goes on only once its first event has arrived here.
    if (text === "") finish();
    text += chunk.choices[0].delta.content;
  }
  expect(text).toBe(`Your key is ${"*".repeat(OPENAI_API_KEY.length)}`);
  await expect(complete(fakeToken())).rejects.toMatchObject({ status: 403 });
  expect(origin.requests).toHaveLength(1);
});

test.each([
  ["an API key", "ANTHROPIC_API_KEY", "apiKey"],
  ["a subscription token", "CLAUDE_CODE_OAUTH_TOKEN", "authToken"],
])("the Anthropic SDK works with %s", async (_, key, option) => {
  const secret = fakeToken();
  const { proxy, env } = await startAsHosts(
    async (request, response) => {
      const { messages } = JSON.parse((await buffer(request)).toString());
      const given = request.headers["x-api-key"] ?? request.headers.authorization?.replace("Bearer ", "");
      response.writeHead(given === secret ? 200 : 401, { "content-type": "application/json" });
      response.end(JSON.stringify({ content: [{ type: "text", text: messages[0].content }] }));
    },
    { args: ["--provider", "anthropic"], hosts: ["api.anthropic.com"], env: { [key]: secret } },
  );
  expect(Object.keys(env).filter((name) => /ANTHROPIC|CLAUDE/.test(name))).toEqual([key]);

  const baseURL = "https://api.anthropic.com";
  const client = new Anthropic({ apiKey: null, authToken: null, [option]: env[key], baseURL, ...through(proxy) });
  const quoted = `${key}=${env[key]}`;
  const reply = await client.messages.create({
    model: "model",
    max_tokens: 9,
    messages: [{ role: "user", content: quoted }],
  });
  expect(reply.content).toEqual([{ type: "text", text: quoted }]);
});

test("the AWS SDK stores and fetches objects under signatures that the origin verifies", async () => {
  const keys = {
    AWS_ACCESS_KEY_ID: fakeToken("id"),
    AWS_SECRET_ACCESS_KEY: fakeToken(),
    AWS_SESSION_TOKEN: fakeToken(),
  };
  const host = "shop.s3.eu-west-1.amazonaws.com";
  const signing = { credential_binding: { provider: "aws" }, credential_signing: "sigv4", signing_service: "s3" };
  const objects = new Map<string, Buffer>();
  const verified = [];
  const { proxy, env } = await startAsHosts(
    async (request, response) => {
      const { method, url: target, headers } = request;
      const body = await buffer(request);
      verified.push(verifySignature({ method, target, headers, body } as never, keys.AWS_SECRET_ACCESS_KEY));
      const [path] = target.split("?");
      if (method === "PUT") objects.set(path, body);
      response.end(method === "GET" ? objects.get(path) : "");
    },
    {
      args: ["--provider", "aws"],
      hosts: [host],
      env: keys,
      policy: allowing({ host, port: 443, protocol: "rest", access: "read-write", ...signing }),
    },
  );

  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("AWS_EC2_METADATA_DISABLED", "true");
  for (const file of ["AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"]) vi.stubEnv(file, "/dev/null");
  const httpsAgent = Object.assign(new Agent(), {
    createConnection: ({ host: name, port }, done) =>
      void secureTunnel(proxy, name, port).then((socket) => done(null, socket), done),
  });
  const s3 = new S3Client({
    region: "eu-west-1",
    defaultsMode: "legacy",
    maxAttempts: 1,
    credentials: {
      accessKeyId: env.AWS_ACCESS_KEY_ID,
      secretAccessKey: env.AWS_SECRET_ACCESS_KEY,
      sessionToken: env.AWS_SESSION_TOKEN,
    },
    // For a request that expects 100 Continue the SDK may make an agent of its own, which would not use the proxy.
    expectContinueHeader: false,
    requestHandler: { httpsAgent },
  });

  const object = { Bucket: "shop", Key: "reports/a b+c (é)*.txt" };
  await s3.send(new PutObjectCommand({ ...object, Body: "hello", Metadata: { note: "a  b" } }));
  const { Body } = await s3.send(new GetObjectCommand({ ...object, ResponseContentType: "text/plain; a=b" }));
  expect(await Body.transformToString()).toBe("hello");
  await s3.send(
    new PutObjectCommand({ ...object, Body: Readable.from([Buffer.alloc(100_000)]), ContentLength: 100_000 }),
  );

  const signer = {
    accessKey: keys.AWS_ACCESS_KEY_ID,
    sessionToken: keys.AWS_SESSION_TOKEN,
    region: "eu-west-1",
    service: "s3",
  };
  expect(verified).toMatchObject([signer, signer, { ...signer, payload: "STREAMING-UNSIGNED-PAYLOAD-TRAILER" }]);
  expect(Object.values(keys).filter((secret) => JSON.stringify(env).includes(secret))).toEqual([]);
});
