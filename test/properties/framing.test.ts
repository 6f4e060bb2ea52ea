import { createServer, type Socket } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { DEFAULT_LIMITS } from "../../src/http/limits.ts";
import { parseTarget, type Target } from "../../src/http/target.ts";
import { dial, record, tunnel } from "../support/client.ts";
import { stopClock } from "../support/clock.ts";
import { listen } from "../support/origin.ts";
import { allowing, startEmbedded } from "../support/proxy.ts";
import { HOST, WEBSOCKET_HEADERS } from "../support/site.ts";
import { damaged } from "./text.ts";

const chunks = (body: string, size = body.length.toString(16), trailers = "") =>
  `${body && `${size}\r\n${body}\r\n`}0\r\n${trailers}\r\n`;
const CHUNKED = "Transfer-Encoding: chunked";

/** The last lines of a head, and the body as it goes on the wire. */
type Framing = (body: string) => [lines: string[], wire: string];

const SOUND: Record<string, Framing> = {
  length: (body) => [[`Content-Length: ${body.length}`], body],
  padded: (body) => [[`content-length:\t00${body.length} `], body],
  chunks: (body) => [[CHUNKED], chunks(body)],
  extension: (body) => [["transfer-encoding: CHUNKED"], chunks(body, `00${body.length.toString(16)};a="b"`)],
  trailer: (body) => [[CHUNKED], chunks(body, undefined, "X-Sum: 1\r\n")],
  expectation: (body) => [["Expect: 100-continue", `Content-Length: ${body.length}`], body],
};

const ODD: Record<string, Framing> = {
  unframed: (body) => [[], body],
  short: (body) => [["Content-Length: 0"], body],
  long: (body) => [[`Content-Length: ${body.length + 9}`], body],
  signed: (body) => [[`Content-Length: +${body.length}`], body],
  listed: (body) => [[`Content-Length: 0, ${body.length}`], body],
  twice: (body) => [["Content-Length: 0", `Content-Length: ${body.length}`], body],
  huge: (body) => [["Content-Length: 18446744073709551617"], body],
  spaced: (body) => [[`Content-Length : ${body.length}`], body],
  both: (body) => [["Content-Length: 4", CHUNKED], chunks(body)],
  emptyCoding: (body) => [["Transfer-Encoding:", `Content-Length: ${body.length}`], body],
  identity: (body) => [["Transfer-Encoding: identity", CHUNKED], chunks(body)],
  misspelt: (body) => [["Transfer-Encoding: xchunked"], chunks(body)],
  folded: (body) => [["Transfer-Encoding:", " chunked"], chunks(body)],
  afterBareLf: (body) => [[`X-A: 1\n${CHUNKED}`], chunks(body)],
  afterBareCr: (body) => [[`X-A: 1\r${CHUNKED}`], chunks(body)],
  hopByHop: (body) => [["Connection: Content-Length", `Content-Length: ${body.length}`], body],
  buried: (body) => [[...Array(1100).fill("X-A: 1"), `Content-Length: ${body.length}`], body],
  lfInExtension: (body) => [[CHUNKED], chunks(body, `${body.length.toString(16)};\nxx`)],
  overflowingChunk: (body) => [[CHUNKED], chunks(body, "10000000000000000")],
  lengthAsTrailer: (body) => [[CHUNKED], chunks("", undefined, `Content-Length: ${body.length}\r\n`) + body],
  h2c: (body) => [["Connection: Upgrade", "Upgrade: h2c", `Content-Length: ${body.length}`], body],
  closing: (body) => [["Connection: close"], body],
  webSocket: (body) => [[WEBSOCKET_HEADERS], body],
};

const requestOf = (framings: Record<string, Framing>, versions: string[]) =>
  fc.record({
    framing: fc.constantFrom(...Object.keys(framings)),
    version: fc.constantFrom(...versions),
    method: fc.constantFrom("GET", "POST", "DELETE", "HEAD", "PUT"),
    /** Whether the body is itself a request, and for which folder. */
    inner: fc.constantFrom(undefined, "open", "shut"),
    folder: fc.constantFrom("open", "open", "open", "open", "shut"),
  });
const sound = requestOf(SOUND, ["1.1"]);
const odd = requestOf({ ...SOUND, ...ODD }, ["1.1", "1.1", "1.1", "1.0"]);
const delivery = fc.record({ tunnelled: fc.boolean(), cuts: fc.array(fc.noBias(fc.nat()), { maxLength: 4 }) });

interface Arrival {
  line: string;
  body: string;
}

/** Takes one whole request from the front of the text. Throws on whatever two servers could read in two ways. */
function takeRequest(text: string): (Arrival & { rest: string }) | undefined {
  const headEnd = text.indexOf("\r\n\r\n");
  if (headEnd === -1) return undefined;
  const [first, ...lines] = text.slice(0, headEnd).split("\r\n");
  const framing = lines.filter((line) => /^(content-length|transfer-encoding)\b\s*:/i.test(line));
  const line = /^([A-Z-]+ \/[!-~]*) HTTP\/1\.1$/.exec(first)?.[1];
  const clean = lines.every((each) => /^[!-9;-~]+: [^\r\n\0]*$/.test(each));
  if (!line || !clean || !/^(|Content-Length: \d+|Transfer-Encoding: chunked)$/.test(framing.join())) {
    throw new Error(`an ambiguous head: ${JSON.stringify(text)}`);
  }

  let rest = text.slice(headEnd + 4);
  if (framing[0] !== CHUNKED) {
    const length = Number(framing[0]?.split(" ")[1] ?? 0);
    return rest.length < length ? undefined : { line, body: rest.slice(0, length), rest: rest.slice(length) };
  }
  for (let body = ""; rest.includes("\r\n");) {
    const [sizeLine] = /^[0-9a-f]+\r\n/.exec(rest) ?? [];
    if (!sizeLine) throw new Error(`an ambiguous chunk: ${JSON.stringify(text)}`);
    const size = Number.parseInt(sizeLine, 16);
    if (size === 0) {
      const end = rest.indexOf("\r\n\r\n");
      return end === -1 ? undefined : { line, body, rest: rest.slice(end + 4) };
    }
    body += rest.slice(sizeLine.length, sizeLine.length + size);
    rest = rest.slice(sizeLine.length + size + 2);
  }
  return undefined;
}

async function setUp() {
  const arrivals: Arrival[] = [];
  /** What the origin had of requests that were cut off. */
  const stumps: string[] = [];
  const ambiguities: unknown[] = [];
  const serve = (socket: Socket) => {
    let pending = "";
    socket.setEncoding("latin1").on("close", () => pending && stumps.push(pending));
    socket.on("data", (text) => {
      try {
        for (let next = takeRequest((pending += text)); next; next = takeRequest(pending)) {
          arrivals.push({ line: next.line, body: next.body });
          pending = next.rest;
          socket.write("HTTP/1.1 204 No Content\r\n\r\n");
        }
      } catch (error) {
        ambiguities.push(error);
        socket.destroy();
      }
    });
  };
  const origin = await listen(createServer(serve));
  const authority = `${HOST}:${origin.port}`;
  const rules = [{ allow: { method: "*", path: "/open/**" } }];
  const proxy = await startEmbedded({
    policy: allowing({ host: HOST, port: origin.port, protocol: "rest", rules }),
    hosts: [HOST],
    options: { ignoreBinaries: true },
  });

  // Every run half-closes, and a busy machine must not make that look like leaving.
  stopClock();

  let count = 0;
  function write({ framing, version, method, folder, inner }, tunnelled: boolean) {
    const head = (line: string, lines: string[]) =>
      [line.replace(" ", tunnelled ? " " : ` http://${authority}`), `Host: ${authority}`, ...lines, "", ""].join(
        "\r\n",
      );
    const line = `${method} /${folder}/${++count}`;
    const body = inner ? head(`GET /${inner}/${++count} HTTP/1.1`, []) : "x".repeat(count % 3);
    const [lines, wire] = (SOUND[framing] ?? ODD[framing])(body);
    return { line, body, wire: head(`${line} HTTP/${version}`, lines) + wire };
  }

  /** Sends the text in pieces and half-closes. Resolves when the proxy has closed its side too. */
  async function send(text: string, { tunnelled, cuts }) {
    const halfOpen = { allowHalfOpen: true };
    const socket = await (tunnelled ? tunnel(proxy, authority, halfOpen) : dial(proxy.port, halfOpen));
    const seen = record(socket);
    const closed = new Promise((resolve) => socket.once("close", resolve));
    let from = 0;
    for (const to of cuts.map((cut: number) => cut % (text.length + 1)).toSorted((a, b) => a - b)) {
      socket.write(text.slice(from, (from = to)), "latin1");
      await nextTurn();
    }
    socket.end(text.slice(from), "latin1");
    await closed;
    return seen.text;
  }
  return { proxy, origin, arrivals, stumps, ambiguities, write, send };
}

test("well-framed requests arrive whole and in order, up to the first that is refused", async () => {
  const { arrivals, ambiguities, write, send } = await setUp();
  const property = fc.property(fc.array(sound, { minLength: 1, maxLength: 5 }), delivery, async (specs, how) => {
    const requests = specs.map((spec) => write(spec, how.tunnelled));
    await send(requests.map(({ wire }) => wire).join(""), how);
    const refused = specs.findIndex(({ folder }) => folder === "shut");
    const expected = requests.slice(0, refused === -1 ? undefined : refused).map(({ line, body }) => ({ line, body }));
    expect([arrivals.splice(0), ambiguities]).toEqual([expected, []]);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test("however requests are framed or damaged, the origin sees exactly those that the audit log allowed", async () => {
  const { proxy, origin, arrivals, stumps, ambiguities, write, send } = await setUp();
  const junk = ["\r\n", "\n", "\r", " ", "\t", "\0", ":", "0", "f", ";", `\r\n${CHUNKED}\r\n`];
  const script = fc
    .tuple(fc.array(fc.oneof(sound, odd, odd), { minLength: 1, maxLength: 4 }), delivery)
    .chain(([specs, how]) => {
      const text = fc.constant(specs.map((spec) => write(spec, how.tunnelled).wire).join(""));
      return fc.tuple(fc.oneof(text, text, damaged(text, junk)), fc.constant(how));
    });
  const property = fc.property(script, async ([text, how]) => {
    const before = arrivals.length;
    await send(text, how);
    expect(ambiguities.splice(0)).toEqual([]);
    expect(arrivals.slice(before).filter(({ line }) => !line.includes(" /open/"))).toEqual([]);
  });
  await fc.assert(property, { seed: 2, numRuns: 800 });
  await proxy.stop();
  await expect.poll(() => origin.sockets.size).toBe(0);

  const events = proxy.events();
  const ends = new Map(
    events.filter(({ metadata }) => metadata.event_code === "end").map((end) => [end.metadata.correlation_uid, end]),
  );
  const finished: string[] = [];
  const cutOff: string[] = [];
  for (const { metadata, action, http_request: request } of events) {
    if (metadata.event_code !== "decision" || action !== "Allowed" || !request?.url?.path) continue;
    const answered = ends.get(metadata.correlation_uid).http_response?.code === 204;
    (answered ? finished : cutOff).push(request.url.path);
  }
  const pathOf = (line: string) => (parseTarget(line.split(" ")[1], DEFAULT_LIMITS) as Target).canonical;
  const seen = arrivals.map(({ line }) => pathOf(line));
  expect(finished.length).toBeGreaterThan(300);
  // A request that was allowed and then cut off may have got there whole, in part or not at all.
  const others = (paths: string[]) => paths.filter((path) => !cutOff.includes(path)).toSorted();
  expect(others(seen)).toEqual(others(finished));
  expect(others(stumps.map(pathOf))).toEqual([]);
});
