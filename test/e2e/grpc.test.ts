import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import * as grpc from "@grpc/grpc-js";
import { describe, expect, onTestFinished, test } from "vitest";
import { originCa } from "../support/origin.ts";
import { allowing, exec, startEmbedded } from "../support/proxy.ts";
import { ROOT, available } from "../support/tools.ts";

const HOST = "chat.shop.example";
const SECRET = "the-real-chat-secret-0123";

const same = (bytes: Buffer) => bytes;
const method = (name: string, requestStream: boolean, responseStream: boolean) => ({
  path: `/shop.Chat/${name}`,
  requestStream,
  responseStream,
  requestSerialize: same,
  requestDeserialize: same,
  responseSerialize: same,
  responseDeserialize: same,
});
const CHAT = {
  say: method("Say", false, false),
  erase: method("Erase", false, false),
  gather: method("Gather", true, false),
  flood: method("Flood", false, true),
  talk: method("Talk", true, true),
};

async function setUp(tls = true) {
  const seen = { tokens: [] as unknown[], talk: [] as string[], flooded: 0, erased: false };
  async function flood(call) {
    for (; seen.flooded < 1000; seen.flooded++) if (!call.write(Buffer.alloc(65_536))) await once(call, "drain");
    call.end();
  }
  const server = new grpc.Server();
  server.addService(CHAT, {
    say({ request }, done) {
      const trailer = new grpc.Metadata();
      trailer.set("x-cost", "7");
      done(
        String(request) === "fail" ? { code: grpc.status.NOT_FOUND, details: "no such chat" } : null,
        request,
        trailer,
      );
    },
    erase: (_, done) => ((seen.erased = true), done(null, Buffer.alloc(0))),
    gather: (call, done) => void call.toArray().then((words) => done(null, Buffer.concat(words))),
    flood: (call) => void flood(call),
    talk(call) {
      seen.tokens.push(...call.metadata.get("authorization"));
      call.on("data", (word) => call.write(Buffer.from(`${word}!`)));
      call.on("end", () => call.cancelled || call.end());
      call.on("cancelled", () => seen.talk.push("over"));
    },
  });
  const { cert, key } = originCa.issue(HOST);
  const credentials = tls
    ? grpc.ServerCredentials.createSsl(null, [{ cert_chain: Buffer.from(cert), private_key: Buffer.from(key) }])
    : grpc.ServerCredentials.createInsecure();
  const port = await promisify(server.bindAsync.bind(server))("127.0.0.1:0", credentials);
  onTestFinished(() => server.forceShutdown());

  const rules = [{ allow: { method: "POST", path: "/shop.Chat/*" } }];
  const proxy = await startEmbedded({
    policy: allowing({
      host: HOST,
      port,
      protocol: "rest",
      rules,
      deny_rules: [{ method: "*", path: "/shop.Chat/Erase" }],
    }),
    settings: `[providers.chat]\nkey = "CHAT_TOKEN"\nendpoints = ["${HOST}:${port}"]\nallow_cleartext = ${!tls}`,
    hosts: [HOST],
    env: { CHAT_TOKEN: SECRET },
  });

  // These options are what grpc-js itself makes of `grpc_proxy`.
  const Client = grpc.makeGenericClientConstructor(CHAT, "Chat");
  const client = new Client(
    `127.0.0.1:${proxy.port}`,
    tls ? grpc.credentials.createSsl(readFileSync(proxy.caFile)) : grpc.credentials.createInsecure(),
    {
      "grpc.enable_http_proxy": 0,
      "grpc.http_connect_target": `dns:${HOST}:${port}`,
      "grpc.default_authority": `${HOST}:${port}`,
    },
  );
  onTestFinished(() => client.close());
  const token = new grpc.Metadata();
  token.set("authorization", `Bearer ${proxy.environment().CHAT_TOKEN}`);
  const unary = (name, text) => promisify(client[name].bind(client))(Buffer.from(text));
  return { proxy, client, server, port, seen, token, unary };
}

describe.each([true, false])("grpc-js (TLS: %s)", (tls) => {
  test("a unary call keeps its answer, its trailers and its error", async () => {
    const { client, unary } = await setUp(tls);
    const [status] = await once(
      client.say(Buffer.from("hi"), () => {}),
      "status",
    );
    expect([status.code, status.metadata.get("x-cost")]).toEqual([0, ["7"]]);
    expect(String(await unary("say", "hello"))).toBe("hello");
    await expect(unary("say", "fail")).rejects.toMatchObject({ code: grpc.status.NOT_FOUND, details: "no such chat" });
  });

  test("a client streams", async () => {
    const { client } = await setUp(tls);
    const gathered = await new Promise((resolve, reject) => {
      const call = client.gather((error, all) => (error ? reject(error) : resolve(all)));
      for (const word of ["a", "b", "c"]) call.write(Buffer.from(word));
      call.end();
    });
    expect(String(gathered)).toBe("abc");
  });

  test("a server streams no faster than its client reads, and other calls go on", async () => {
    const { client, seen, unary } = await setUp(tls);
    const call = client.flood(Buffer.alloc(0));
    await once(call, "readable");
    for (let before = -1; before !== seen.flooded; await new Promise((resolve) => setTimeout(resolve, 200)))
      before = seen.flooded;
    expect(seen.flooded).toBeLessThan(500);
    expect(String(await unary("say", "meanwhile"))).toBe("meanwhile");
    expect(await call.reduce((count) => count + 1, 0)).toBe(1000);
  });

  test("both stream with an injected token, while a refused method gets its own status", async () => {
    const { client, seen, token, unary } = await setUp(tls);
    const call = client.talk(token);
    const answer = async (word) => (call.write(Buffer.from(word)), String((await once(call, "data"))[0]));
    expect(await answer("one")).toBe("one!");
    await expect(unary("erase", "")).rejects.toMatchObject({
      code: grpc.status.PERMISSION_DENIED,
      details: expect.stringContaining("deny rule"),
    });
    expect(await answer("two")).toBe("two!");
    expect((await once(call.end(), "status"))[0].code).toBe(0);
    expect(seen).toMatchObject({ tokens: [`Bearer ${SECRET}`], erased: false });
  });

  test("a cancelled call is cancelled at the origin, and an origin that dies fails the call", async () => {
    const { client, seen, server } = await setUp(tls);
    const started = async () => {
      const call = client.talk().on("error", () => {});
      call.write(Buffer.from("one"));
      await once(call, "data");
      return call;
    };
    (await started()).cancel();
    await expect.poll(() => seen.talk).toEqual(["over"]);

    const call = await started();
    server.forceShutdown();
    expect((await once(call, "error"))[0].code).toBe(grpc.status.UNAVAILABLE);
  });
});

test.runIf(available("Python's grpcio", spawnSync("python3", ["-c", "import grpc"]).status === 0))(
  "Python's grpcio streams both ways with an injected token, and is refused one method",
  async () => {
    const { proxy, port, seen } = await setUp();
    const script = join(ROOT, "test/peers/grpc/chat_client.py");
    const { stdout, stderr } = await exec("python3", [script, `${HOST}:${port}`], { env: proxy.environment() });
    expect(JSON.parse(stdout || JSON.stringify(stderr))).toEqual({
      heard: ["one!", "two!"],
      code: "OK",
      refused: "PERMISSION_DENIED",
    });
    expect(seen.tokens).toEqual([`Bearer ${SECRET}`]);
  },
);
