import { join } from "node:path";
import { status } from "@grpc/grpc-js";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { registration, startProgram, using } from "../sdk/programs.ts";
import { tempDir } from "../support/files.ts";
import { sallyport } from "../support/proxy.ts";
import { startService } from "../support/service.ts";
import { ROOT } from "../support/tools.ts";

function examine(settings: string, policy = {}, ...names: string[]) {
  const dir = tempDir({ "sallyport.toml": settings, "policy.yaml": stringify({ version: 1, ...policy }) });
  return sallyport(["middleware", "test", "--config", "sallyport.toml", "--policy", "policy.yaml", ...names], dir);
}

test("the example passes, with timings, under the config of its policy entry", async () => {
  const port = await startProgram(
    process.execPath,
    [join(ROOT, "examples/content-guard/serve.ts"), "127.0.0.1:0"],
    /listening on \S+:(\d+)\n/,
  );
  const settings = registration({
    name: "guard",
    grpc_endpoint: `http://127.0.0.1:${port}`,
    max_payload_bytes: 262_144,
    allow_insecure_transport: true,
  });
  const { status: exit, stdout } = await examine(
    settings,
    using("guard", "a.example", { terms: ["greeting"], mode: "deny" }),
  );
  expect(exit).toBe(0);
  for (const operation of ["request", "response", "websocket", "websocket-return"]) {
    expect(stdout).toMatch(new RegExp(`^  ok +\\d+\\.\\d ms  ${operation}: .* denied: content_match$`, "m"));
  }
  expect(stdout).toMatch(/declined .* request: a binary body +INVALID_ARGUMENT: the content is not UTF-8/);

  expect(await examine(settings)).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/BROKEN .* ValidateConfig: empty.* terms/),
  });
});

const operations = ["request", "response", "websocket"] as const;

test.each([1, 2] as const)("a streaming service of generation %d passes", async (generation) => {
  const service = await startService({ generation, operations: [...operations], mode: "stream" });
  expect(await examine(service.toml("good"))).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("0 declined, 0 broken"),
  });
});

const protectedHeader = { write: { name: "authorization", value: "x", onExisting: 2 } };
test.each([
  ["gives no decision", "request", () => [{}], /request: a JSON body +invalid_response_decision/],
  [
    "writes a protected header",
    "request",
    () => [{ decision: 1, headerMutations: [protectedHeader] }],
    /header_mutation_protected_header/,
  ],
  [
    "denies with a faulty code",
    "request",
    () => [{ decision: 2, reasonCode: "Not A Code" }],
    /response_reason_code_invalid/,
  ],
  [
    "repeats the wrong sequence",
    "body",
    () => [{ bodyResult: { sequence: 9, passThrough: {} } }],
    /response: .* response_body_sequence_mismatch/,
  ],
  ["hangs up before the trailers", "trailers", (turn) => (turn.hangUp(), []), /stream_ended_early/],
  [
    "answers text with bytes",
    "message",
    ({ event }) => [{ messageResult: { sequence: event.sequence, decision: 1, binary: Buffer.from("x") } }],
    /websocket: .* replacement_type_mismatch/,
  ],
  [
    "crashes on an empty body",
    "request",
    (turn) => (turn.event.body.length > 0 ? undefined : (turn.hangUp(status.UNKNOWN), [])),
    /an empty body +external_service_error \(UNKNOWN/,
  ],
  ["declares nothing", "describe", ({ proper }) => [{ ...proper[0], bindings: [] }], /Describe/],
])("a service that %s is reported", async (_name, kind, answer, report) => {
  const service = await startService({
    operations: [...operations],
    mode: "stream",
    answer: (turn) => (turn.kind === kind ? answer(turn) : undefined),
  });
  const { status: exit, stdout } = await examine(service.toml("bad"));
  expect(exit).toBe(1);
  expect(stdout.match(/^ {2}BROKEN.*/gm).join("\n")).toMatch(report);
});

test("a silent service is reported with its time limit", async () => {
  const hurry = ({ proper: [manifest] }) => [
    { ...manifest, bindings: [{ ...manifest.bindings[0], requestTimeout: { nanos: 20e6 } }] },
  ];
  const service = await startService({
    answer: (turn) => (turn.kind === "describe" ? hurry(turn) : turn.kind === "request" ? [] : undefined),
  });
  expect(await examine(service.toml("silent"))).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("middleware_timeout (no answer in time; the limit is 20 ms)"),
  });
});

test("only the named service is tested, and an unknown name is an error", async () => {
  const [first, second] = [await startService(), await startService()];
  const settings = first.toml("first") + second.toml("second");
  expect((await examine(settings, {}, "second")).status).toBe(0);
  expect([first.steps.length, second.steps.length > 0]).toEqual([0, true]);
  expect(await examine(settings, {}, "third")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("there is first, second"),
  });
  expect(await examine("")).toMatchObject({ status: 1, stderr: expect.stringContaining("no service is registered") });
});
