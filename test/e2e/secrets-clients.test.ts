import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { Agent } from "node:https";
import { join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import * as grpc from "@grpc/grpc-js";
import { expect, onTestFinished, test, vi } from "vitest";
import { fakeTokens, seededBytes } from "../../bench/secrets-sample/fakes.ts";
import { using } from "../sdk/programs.ts";
import { request, secureTunnel } from "../support/client.ts";
import { tempDir } from "../support/files.ts";
import { GIT_ENV, gitServer } from "../support/git-server.ts";
import { type Handler, startOrigin } from "../support/origin.ts";
import { allowing, exec, startCommand } from "../support/proxy.ts";
import { needs } from "../support/tools.ts";

const BINARY = seededBytes("clients")(3_000_000);

function guard(port: number) {
  const policy = { ...allowing({ host: "files.example", port }), ...using("sallyport/secrets", "files.example") };
  return startCommand({ policy, hosts: ["files.example"] });
}

async function screened(handler: Handler) {
  const origin = await startOrigin(handler);
  const proxy = await guard(origin.port);
  return { origin, proxy, url: `https://files.example:${origin.port}` };
}

test.runIf(needs("git"))("git clones, and pushes a large binary file", async () => {
  const server = gitServer();
  const { proxy, url } = await screened(server.handler);
  const cwd = tempDir();
  const env = { PATH: process.env.PATH, ...GIT_ENV, ...(await proxy.environment()) };
  const git = (...args: string[]) => exec("git", args, { cwd, env });

  await git("clone", `${url}/acme/shop.git`, "one");
  writeFileSync(join(cwd, "one/data.bin"), BINARY);
  for (const args of [["add", "."], ["commit", "-mData"], ["push"]]) await git("-C", "one", ...args);
  await git("clone", `${url}/acme/shop.git`, "two");
  expect(readFileSync(join(cwd, "two/data.bin")).equals(BINARY)).toBe(true);
});

test.each([{}, { "content-encoding": "gzip" }])("an archive is downloaded as it is stored (%j)", async (coding) => {
  const archive = gzipSync(BINARY);
  const { proxy, url } = await screened((_incoming, reply) =>
    reply.writeHead(200, { ...coding, "content-length": archive.length }).end(archive),
  );
  const { body, headers } = await request(proxy, `${url}/a.tar.gz`);
  expect(headers).toMatchObject({ ...coding, "content-length": `${archive.length}` });
  expect(body.equals(archive)).toBe(true);
});

test("the AWS SDK's streamed upload arrives with its framing and checksum", async () => {
  let received: Buffer;
  const { origin, proxy, url } = await screened(async (incoming, reply) => {
    received = await buffer(incoming);
    reply.end();
  });
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("AWS_EC2_METADATA_DISABLED", "true");
  for (const file of ["AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"]) vi.stubEnv(file, "/dev/null");
  const httpsAgent = Object.assign(new Agent(), {
    createConnection: ({ host, port }, done) =>
      void secureTunnel(proxy, host, port).then((socket) => done(null, socket), done),
  });
  const s3 = new S3Client({
    endpoint: url,
    forcePathStyle: true,
    region: "eu-west-1",
    defaultsMode: "legacy",
    maxAttempts: 1,
    credentials: { accessKeyId: "id", secretAccessKey: "key" },
    expectContinueHeader: false,
    requestHandler: { httpsAgent },
  });
  const Body = Readable.from([BINARY]);
  await s3.send(new PutObjectCommand({ Bucket: "shop", Key: "data", Body, ContentLength: BINARY.length }));

  const size = `${BINARY.length.toString(16)}\r\n`;
  expect(origin.requests[0].headers["content-encoding"]).toBe("aws-chunked");
  expect(received.subarray(0, size.length + BINARY.length).equals(Buffer.concat([Buffer.from(size), BINARY]))).toBe(
    true,
  );
  expect(String(received.subarray(size.length + BINARY.length))).toMatch(/^\r\n0\r\nx-amz-checksum-\w+:\S+\r\n\r\n$/);
});

test.each(["identity", "gzip"])("a gRPC conversation goes turn by turn, with a token masked (%s)", async (coding) => {
  const { text: token } = fakeTokens("grpc").find(({ kind }) => kind === "github");
  const same = (bytes: Buffer) => bytes;
  const codecs = {
    requestSerialize: same,
    requestDeserialize: same,
    responseSerialize: same,
    responseDeserialize: same,
  };
  const methods = { talk: { path: "/shop.Chat/Talk", requestStream: true, responseStream: true, ...codecs } };
  const server = new grpc.Server();
  server.addService(methods, { talk: (call) => call.pipe(call) });
  onTestFinished(() => server.forceShutdown());
  const port = await promisify(server.bindAsync.bind(server))("127.0.0.1:0", grpc.ServerCredentials.createInsecure());

  const Client = grpc.makeGenericClientConstructor(methods, "Chat");
  const client = new Client(`127.0.0.1:${(await guard(port)).port}`, grpc.credentials.createInsecure(), {
    "grpc.enable_http_proxy": 0,
    "grpc.http_connect_target": `dns:files.example:${port}`,
    "grpc.default_authority": `files.example:${port}`,
    "grpc.default_compression_algorithm": grpc.compressionAlgorithms[coding],
  });
  onTestFinished(() => client.close());
  const call = client.talk();
  const say = async (message: string | Buffer) => (call.write(Buffer.from(message)), (await once(call, "data"))[0]);
  expect(String(await say("ask sk-"))).toBe("ask sk-");
  expect(String(await say(token))).toBe("[REDACTED]".padEnd(token.length, "*"));
  expect((await say(BINARY)).equals(BINARY)).toBe(true);
  expect(await once(call.end().resume(), "status")).toMatchObject([{ code: grpc.status.OK }]);
});
