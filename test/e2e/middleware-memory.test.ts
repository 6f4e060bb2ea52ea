import { createHash, randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { open } from "../support/client.ts";
import { startOrigin } from "../support/origin.ts";
import { allowing, startCommand } from "../support/proxy.ts";
import { startService } from "../support/service.ts";

const HOST = "files.example";
const BLOCK = randomBytes(1_000_000);
const BLOCKS = 500;

function* blocks() {
  for (let count = 0; count < BLOCKS; count++) yield BLOCK;
}

async function digest(chunks: AsyncIterable<Buffer> | Iterable<Buffer>) {
  const hash = createHash("sha1");
  for await (const chunk of chunks) hash.update(chunk);
  return hash.digest("hex");
}

test.runIf(process.platform === "linux").each([
  ["down through a generation 1 stage", 1, "response"],
  ["up through a duplex hook", 2, "request"],
] as const)(
  "500 MB stream %s, and the proxy stays small",
  { timeout: 300_000 },
  async (_name, generation, operation) => {
    const upload = operation === "request";
    const origin = await startOrigin(
      async (request, response) =>
        upload ? response.end(await digest(request)) : Readable.from(blocks()).pipe(response),
      { tls: false },
    );
    let inspected = 0;
    const judge = (data: Buffer) => void (inspected += data.length);
    const service = await startService({ generation, operations: [operation], mode: "stream", record: false, judge });
    const proxy = await startCommand({
      hosts: [HOST],
      settings: service.toml("guard"),
      policy: {
        ...allowing({ host: HOST, port: origin.port }),
        network_middlewares: { all: { middleware: "guard", endpoints: { include: [HOST] } } },
      },
    });

    const { stream } = await open(
      proxy,
      `http://${HOST}:${origin.port}/`,
      upload ? { body: Readable.from(blocks()) } : {},
    );
    const received = upload ? (await stream.toArray()).join("") : await digest(stream);
    expect([received, inspected]).toEqual([await digest(blocks()), BLOCKS * BLOCK.length]);
    const peakKib = Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${proxy.child.pid}/status`, "utf8"))![1]);
    expect(peakKib * 1024).toBeLessThan(250_000_000);
  },
);
