import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { fakeKeys, fakeTokens, leaks, seededBytes } from "../../bench/secrets-sample/fakes.ts";
import { acceptWebSockets, using } from "../sdk/programs.ts";
import { open, request, webSocket } from "../support/client.ts";
import { echo, startOrigin, type Handler } from "../support/origin.ts";
import { allowing, startCommand } from "../support/proxy.ts";

const { text: token, secret } = fakeTokens("e2e").find(({ kind }) => kind === "github");
const mask = "[REDACTED]".padEnd(token.length, "*");

async function screened(config = {}, handler?: Handler, setup = (_port: number) => ({})) {
  const bodies: Buffer[] = [];
  const keep: Handler = async (incoming, reply) => reply.end(void bodies.push(await buffer(incoming)));
  const origin = await startOrigin(handler ?? keep, { http2: true });
  const policy = {
    ...allowing({ host: "model.example", port: origin.port }),
    ...using("sallyport/secrets", "model.example", config),
  };
  const proxy = await startCommand({ policy, hosts: ["model.example"], ...setup(origin.port) });
  return { origin, proxy, bodies, url: `https://model.example:${origin.port}` };
}

/** About 5 MB of turns, with code and an image. */
function conversation(extra: string): string {
  const turn = { role: "user", content: 'const task_id = "sk-1"; // hf_model, npm_config\n'.repeat(200) };
  const image = { role: "user", content: [{ type: "image", data: seededBytes("image")(750_000).toString("base64") }] };
  return JSON.stringify({
    messages: [...Array(200).fill(turn), image, { role: "tool", content: extra }, ...Array(200).fill(turn)],
  });
}

test("a token is masked in the path, the query, a header and a gzip body, and stays out of the log", async () => {
  const { origin, proxy, bodies, url } = await screened();
  const headers = { authorization: `Bearer ${token}`, "content-encoding": "gzip" };
  await request(proxy, `${url}/a/${token}?plain=${token}&coded=%67${token.slice(1)}&kept=a%20b`, {
    headers,
    body: gzipSync(`key=${token}`),
  });

  const inUrl = "*REDACTED".padEnd(token.length, "*");
  expect(origin.requests[0]).toMatchObject({
    url: `/a/${inUrl}?plain=${inUrl}&coded=${inUrl}&kept=a%20b`,
    headers: { authorization: `Bearer ${mask}` },
  });
  expect(String(bodies[0])).toBe(`key=${mask}`);
  await proxy.stop();
  expect(proxy.auditText()).toContain("secret.github");
  expect(leaks(proxy.auditText(), secret)).toBe(false);
});

test.each(["deny", "report"])("in %s mode a token in the path reaches neither the log nor a refusal", async (mode) => {
  const { origin, proxy, url } = await screened({ mode });
  const { status, text } = await request(proxy, `${url}/${token}`);
  expect([status, origin.requests.map((seen) => seen.url)]).toEqual(mode === "deny" ? [403, []] : [200, [`/${token}`]]);
  await proxy.stop();
  expect(proxy.auditText()).toContain("secret.github");
  expect(leaks(text + proxy.auditText(), secret)).toBe(false);
});

test.each([false, true])(
  "a 5 MB conversation passes intact, and a key inside one is masked (HTTP/2: %s)",
  async (http2) => {
    const { origin, proxy, bodies, url } = await screened();
    const [key] = fakeKeys();
    const [clean, dirty] = [conversation("nothing"), conversation(`${key}${token}`)];
    for (const body of [clean, dirty]) expect((await request(proxy, url, { body, http2 })).status).toBe(200);

    expect(clean.length).toBeGreaterThan(5_000_000);
    expect(bodies[0].equals(Buffer.from(clean))).toBe(true);
    expect(origin.requests[1].headers["content-length"]).toBe(`${dirty.length}`);
    const { content } = JSON.parse(String(bodies[1])).messages[201];
    expect([leaks(content, key), content.endsWith(mask)]).toEqual([false, true]);
  },
);

test("in deny mode a large upload is cut off before its secret", async () => {
  let received = "";
  let complete: boolean | undefined;
  const { proxy, url } = await screened({ mode: "deny" }, (incoming) =>
    incoming
      .on("data", (chunk) => (received += chunk))
      .on("error", () => {})
      .on("close", () => (complete = incoming.complete && !incoming.aborted)),
  );
  const response = await request(proxy, url, { body: conversation(token) });
  expect(response.json()).toMatchObject({ error: "middleware_denied", reason_code: "secret_detected" });
  await expect.poll(() => complete).toBe(false);
  expect(received).not.toContain("ghp_");
});

test("events arrive one by one, and a token cut between two writes is masked", async () => {
  let reply;
  const { proxy, url } = await screened({}, (_incoming, response) =>
    (reply = response).writeHead(200, { "content-type": "text/event-stream" }).write(": open\n\n"),
  );
  let seen = "";
  (await open(proxy, url)).stream.on("data", (chunk) => (seen += chunk)).on("error", () => {});
  reply.write(`data: sk-\n\ndata: ${token.slice(0, 20)}`);
  await expect.poll(() => seen).toBe(": open\n\ndata: sk-\n\ndata: ");
  reply.write(`${token.slice(20)}\n\n`);
  await expect.poll(() => seen).toBe(`: open\n\ndata: sk-\n\ndata: ${mask}\n\n`);
});

test("WebSocket messages are masked both ways, also when fragmented", async () => {
  const { origin, proxy, url } = await screened({ terms: ["nightjar"] });
  const received = acceptWebSockets(origin, () => Buffer.from(`\0${token}`));
  const { socket, messages } = await webSocket(proxy, url.replace("https", "wss"));
  socket.send("night", { fin: false });
  socket.send("jar!");
  await expect.poll(() => messages).toEqual([Buffer.from(`\0${mask}`)]);
  expect(received).toEqual(["********!"]);
});

test("an injected credential is not mistaken for a leak", async () => {
  const setup = (port) => ({
    settings: `[providers.model]\nkey = "MODEL_TOKEN"\nendpoints = ["model.example:${port}"]\n`,
    env: { MODEL_TOKEN: token },
  });
  const { origin, proxy, url } = await screened({ mode: "deny", terms: ["TOKEN"] }, echo, setup);
  const placeholder = (await proxy.environment()).MODEL_TOKEN;
  const response = await request(proxy, url, {
    headers: { authorization: `Bearer ${placeholder}` },
    body: placeholder,
  });
  expect([response.json().body, origin.requests[0].headers.authorization]).toEqual([placeholder, `Bearer ${token}`]);
});
