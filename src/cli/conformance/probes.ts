import type { Operation } from "../../http/trace.ts";
import type { Binding } from "../../middleware/stage.ts";
import type { Harness, Result } from "../../sdk/harness.ts";

export interface Probe {
  readonly name: string;
  /** A service may be built not to handle this, and say so with a gRPC error. It must still keep to the protocol. */
  readonly optional?: boolean;
  run(harness: Harness): Promise<Result>;
}

const JSON_TYPE = { "content-type": "application/json" };
const NOT_TEXT = Buffer.from([0xff, 0x00, 0xfe, 0x80]);
const AT_ONCE = 8;

/** Harmless traffic that takes an operation through each of its steps. */
export function probesFor(operation: Operation, { limit, binary }: Binding): Probe[] {
  // With a limit of 0 a service sees only heads, whatever the body.
  const fit = (text: string): string => (limit === 0 || Buffer.byteLength(text) <= limit ? text : "0");
  const json = fit('{"greeting":"grüß dich ✓"}');
  const full = limit < 2 ? "0" : JSON.stringify("".padEnd(limit - 2, "lorem ipsum "));
  const bytes = NOT_TEXT.subarray(0, limit || undefined);

  if (operation === "websocket" || operation === "websocket-return") {
    const send = (...messages: (string | Buffer)[]): Probe["run"] =>
      operation === "websocket"
        ? (harness) => harness.clientMessages(messages)
        : (harness) => harness.serverMessages(messages);
    return [
      { name: "three text messages", run: send(json, json, json) },
      { name: "an empty message", optional: true, run: send("") },
      { name: binary ? "a binary message" : "a gap in the sequence", optional: binary, run: send(json, bytes, json) },
      { name: `a message of ${limit} bytes`, run: send(full) },
      together(send(json, json)),
    ];
  }

  const send =
    (sample: Parameters<Harness["response"]>[0]): Probe["run"] =>
    (harness) =>
      harness[operation](sample);
  const plain = send({ headers: { ...JSON_TYPE, "x-repeated": ["one", "two"] }, body: json });
  const common: Probe[] = [
    { name: "a JSON body", run: plain },
    { name: "a chunked body", run: send({ headers: JSON_TYPE, body: [json.slice(0, 5), json.slice(5)] }) },
    ...(limit > 0 ? [{ name: `a body of ${limit} bytes`, run: send({ headers: JSON_TYPE, body: full }) }] : []),
    { name: "an empty body", optional: true, run: send({ body: "" }) },
    {
      name: "a binary body",
      optional: true,
      run: send({ headers: { "content-type": "application/octet-stream" }, body: bytes }),
    },
  ];
  if (operation === "request") {
    return [
      { name: "GET with a query", run: send({ url: "https://service.example/items?page=2" }) },
      ...common,
      together(plain),
    ];
  }
  const events = { headers: { "content-type": "text/event-stream" }, body: ["data: 1\n\n", "data: 2\n\n"] };
  return [
    ...common,
    { name: "204 without a body", optional: true, run: send({ status: 204 }) },
    { name: "an event stream", optional: true, run: send(events) },
    together(plain),
  ];
}

function together(run: Probe["run"]): Probe {
  return {
    name: `${AT_ONCE} at once`,
    async run(harness) {
      const results = await Promise.all(Array.from({ length: AT_ONCE }, () => run(harness)));
      return results.find(({ outcome }) => outcome === "fail") ?? (results[0] as Result);
    },
  };
}
