// The bodies that the load and the origin exchange. Both make them from a name, so each can check every byte.
import { createCipheriv } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { MIB, ROOT, SECRET } from "./names.ts";

interface Message {
  role: string;
  content: string;
}

/** Prose and code that were not written for this benchmark: Node's type declarations, line by line. */
function* corpus(): Generator<string> {
  const dir = join(ROOT, "node_modules/@types/node");
  const files = readdirSync(dir).filter((name) => name.endsWith(".d.ts"));
  for (;;) for (const name of files.sort()) yield* readFileSync(join(dir, name), "utf8").split("\n");
}

/** JSON of exactly `size` bytes. `wrap` is given as many messages, of ten lines each, as fit. */
function conversation(size: number, wrap: (messages: Message[]) => object, aside = ""): Buffer {
  const messages: Message[] = [];
  let room = size - JSON.stringify(wrap([])).length;
  let lines: string[] = [];
  for (const line of corpus()) {
    if (lines.push(line) < 10) continue;
    const message = { role: messages.length % 2 ? "assistant" : "user", content: lines.join("\n") + aside };
    room -= Buffer.byteLength(JSON.stringify(message)) + 1;
    if (room < 0) break;
    messages.push(message);
    lines = [];
  }
  const bytes = Buffer.alloc(size, " ");
  bytes.write(JSON.stringify(wrap(messages)));
  return bytes;
}

const chat = (messages: Message[]) => ({ model: "bench", messages });
const toolCall = (messages: Message[]) => ({
  jsonrpc: "2.0",
  id: 1,
  method: "tools/call",
  params: { name: "search", arguments: { messages } },
});

function graphqlQuery(fields: number): Buffer {
  const selections = Array.from({ length: fields }, (_, index) => `a${index}: item${index}(first: 5) { id name }`);
  return Buffer.from(JSON.stringify({ query: `query Items { ${selections.join(" ")} }` }));
}

function noise(size: number): Buffer {
  return createCipheriv("aes-128-ctr", Buffer.alloc(16), Buffer.alloc(16)).update(Buffer.alloc(size));
}

const KINDS: Record<string, (size: number) => Buffer> = {
  text: (size) => conversation(size, chat),
  /** Text in which every message repeats the secret, and the same once it is scrubbed. */
  echoes: (size) => conversation(size, chat, ` ${SECRET} `),
  scrubbed: (size) => conversation(size, chat, ` ${"*".repeat(SECRET.length)} `),
  mcp: (size) => conversation(size, toolCall),
  graphql: graphqlQuery,
  binary: (size) => noise(Math.min(size, MIB)),
};

export interface Payload {
  /** The body, or for a binary one the part that is repeated. */
  block: Buffer;
  size: number;
  type: string;
}

/** `name` is a kind and a size, as in `text-1024`. */
export function payload(name: string): Payload {
  const [kind = "", size] = name.split("-");
  const block = KINDS[kind]?.(Number(size));
  if (!block) throw new Error(`unknown payload: ${name}`);
  return kind === "binary"
    ? { block, size: Number(size), type: "application/octet-stream" }
    : { block, size: block.length, type: "application/json" };
}

/** Compares a body with a payload as it arrives. */
export class Comparison {
  readonly #expected: Payload;
  #seen = 0;
  #differs = false;

  constructor(expected: Payload) {
    this.#expected = expected;
  }

  get equal(): boolean {
    return !this.#differs && this.#seen === this.#expected.size;
  }

  add(bytes: Buffer): void {
    const { block } = this.#expected;
    for (let start = 0; start < bytes.length;) {
      const offset = this.#seen % block.length;
      const length = Math.min(bytes.length - start, block.length - offset);
      if (block.compare(bytes, start, start + length, offset, offset + length) !== 0) this.#differs = true;
      start += length;
      this.#seen += length;
    }
  }
}
