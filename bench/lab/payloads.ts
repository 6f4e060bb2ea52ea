// The bodies that the load and the origin exchange. Both make them from a name, so each can check every byte.
import { createCipheriv } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { MIB, ROOT, SECRET } from "./names.ts";

/** Prose and code that were not written for this benchmark: Node's type declarations, line by line. */
function* corpus() {
  const dir = join(ROOT, "node_modules/@types/node");
  const files = readdirSync(dir).filter((name) => name.endsWith(".d.ts"));
  for (;;) for (const name of files.sort()) yield* readFileSync(join(dir, name), "utf8").split("\n");
}

/** JSON of exactly `size` bytes. `wrap` is given as many messages, of ten lines each, as fit. */
function conversation(size, wrap, aside = "") {
  const messages = [];
  let room = size - JSON.stringify(wrap([])).length;
  let lines = [];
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

const chat = (messages) => ({ model: "bench", messages });
const toolCall = (messages) => ({
  jsonrpc: "2.0",
  id: 1,
  method: "tools/call",
  params: { name: "search", arguments: { messages } },
});

function graphqlQuery(fields) {
  const selections = Array.from({ length: fields }, (_, index) => `a${index}: item${index}(first: 5) { id name }`);
  return Buffer.from(JSON.stringify({ query: `query Items { ${selections.join(" ")} }` }));
}

function noise(size) {
  return createCipheriv("aes-128-ctr", Buffer.alloc(16), Buffer.alloc(16)).update(Buffer.alloc(size));
}

const KINDS = {
  text: (size) => conversation(size, chat),
  /** Text in which every message repeats the secret, and the same once it is scrubbed. */
  echoes: (size) => conversation(size, chat, ` ${SECRET} `),
  scrubbed: (size) => conversation(size, chat, ` ${"*".repeat(SECRET.length)} `),
  mcp: (size) => conversation(size, toolCall),
  graphql: graphqlQuery,
  binary: (size) => noise(Math.min(size, MIB)),
};

/**
 * @typedef {object} Payload
 * @property {Buffer} block The body, or for a binary one the part that is repeated.
 * @property {number} size
 * @property {string} type
 */

/** @param {string} name A kind and a size, as in `text-1024`. @returns {Payload} */
export function payload(name) {
  const [kind, size] = name.split("-");
  const block = KINDS[kind](Number(size));
  return kind === "binary"
    ? { block, size: Number(size), type: "application/octet-stream" }
    : { block, size: block.length, type: "application/json" };
}

/** Compares a body with a payload as it arrives. */
export class Comparison {
  #expected;
  #seen = 0;
  #differs = false;

  /** @param {Payload} expected */
  constructor(expected) {
    this.#expected = expected;
  }

  get equal() {
    return !this.#differs && this.#seen === this.#expected.size;
  }

  /** @param {Buffer} bytes */
  add(bytes) {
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
