import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import protobuf from "protobufjs";
import { expect, test } from "vitest";
import * as wire from "../../../src/middleware/generated/messages.ts";
import { toNumber } from "../../../src/middleware/wire/codec.ts";
import { METHODS } from "../../../src/middleware/wire/methods.ts";
import { fromDuration, fromStruct, toDuration, toStruct } from "../../../src/middleware/wire/values.ts";
import { tempDir } from "../../support/files.ts";
import { ROOT } from "../../support/tools.ts";

const empty = Buffer.alloc(0);
const hex = (text) => Buffer.from(text, "hex");

test.each([
  ["MiddlewareDescribeRequest", { gateway: { protocolVersion: { major: 1, minor: 0 } } }, "0a040a020801"],
  [
    "MiddlewareBinding",
    { operation: 1, phase: 1, maxPayloadBytes: 262144, requestTimeout: toDuration(250) },
    "0801100118808010c206051080e59a77",
  ],
  [
    "ValidateConfigRequest",
    { config: toStruct({ n: 1 }), middlewareName: "a" },
    "0a100a0e0a016e120911000000000000f03f120161",
  ],
  ["HttpRequestResult", { decision: wire.Decision.DENY, reasonCode: "no" }, "080242026e6f"],
  ["HttpRequestResult", { decision: wire.Decision.ALLOW, body: empty, hasBody: true }, "08012001"],
  ["HttpResponsePreflight", { statusCode: 200, permittedBodyModes: [1, 2, 3] }, "18c8014203010203"],
  ["HttpResponseEvent", { body: { sequence: 1, data: empty, endOfStream: true } }, "1206080112001801"],
  ["HttpResponseEvent", { trailers: {} }, "2200"],
  ["HttpResponseEvent", { sessionEnd: { reason: wire.MiddlewareSessionEndReason.NORMAL } }, "1a020801"],
  ["HttpResponseEventResult", { bodyResult: { sequence: 1, transform: { data: empty } } }, "120608011a020a00"],
  ["WebSocketSessionEvent", { message: { sequence: 1, text: "" } }, "1a0408011200"],
  ["HttpRequestHookPreflight", { phase: 1, declaredBodyBytes: 0 }, "10014800"],
  ["HttpRequestHookResult", { preflightResult: { continueWithoutBody: {} } }, "0a020a00"],
  ["HttpResponseHookResult", { wholeBodyResult: { replacement: empty } }, "12021200"],
])("%s %j has the bytes that other implementations expect", (type, message, bytes) => {
  const codec = Reflect.get(wire, type);
  const encode = (value) => codec.encode(value).finish().toString("hex");
  expect(encode(message)).toBe(bytes);
  expect(encode(codec.decode(hex(bytes)))).toBe(bytes);
});

test("missing data and an unknown length differ from empty ones", () => {
  expect(wire.HttpResponseBodyTransform.decode(empty).data).toBeNull();
  expect(wire.HttpResponseBodyTransform.decode(hex("0a00")).data).toEqual(empty);
  expect(wire.HttpRequestHookPreflight.decode(empty).declaredBodyBytes).toBeNull();
  expect(toNumber(wire.HttpRequestHookPreflight.decode(hex("4800")).declaredBodyBytes)).toBe(0);
});

test("the last member of a oneof wins, and an unknown one leaves it unset", () => {
  const result = wire.HttpResponsePreflightResult.decode(hex("0a003a00"));
  expect([result.action, result.skip]).toEqual(["blockDelivery", null]);
  expect(wire.HttpResponsePreflightResult.decode(hex("7a00")).action).toBeUndefined();
});

test("unknown enum numbers are kept, packed or not", () => {
  expect(wire.HttpRequestResult.decode(hex("0807")).decision).toBe(7);
  expect(wire.HttpResponsePreflight.decode(hex("4001400942020203")).permittedBodyModes).toEqual([1, 9, 2, 3]);
});

test.each(["1201ff", "120561"])("the broken string in %s does not decode", (bytes) => {
  expect(() => wire.HttpRequestResult.decode(hex(bytes))).toThrow();
});

test("any JSON config survives the wire", async () => {
  await fc.assert(
    fc.property(fc.dictionary(fc.string(), fc.jsonValue(), { noNullPrototype: true }), (config) => {
      const bytes = wire.Struct.encode(toStruct(config)).finish();
      expect(fromStruct(wire.Struct.decode(bytes))).toEqual(config);
    }),
    { seed: 1, examples: [[{ a: 0, b: false, c: "", d: null, e: [], f: {} }]] },
  );
});

test.each([10, 250, 1000, 30_001])("a duration of %d ms survives the wire", (milliseconds) => {
  expect(fromDuration(wire.Duration.decode(wire.Duration.encode(toDuration(milliseconds)).finish()))).toBe(
    milliseconds,
  );
});

test("the method table matches the services in proto/", () => {
  const declared = protobuf
    .loadSync(join(ROOT, "proto/http_hooks.proto"))
    .lookup("openshell.middleware.v1")
    .nestedArray.flatMap((service) => service.methodsArray ?? [])
    .map((method) => [`/${method.parent.fullName.slice(1)}/${method.name}`, method.requestStream === true]);
  const table = Object.values(METHODS).map((method) => [method.path, method.requestStream]);
  expect(Object.fromEntries(table)).toEqual(Object.fromEntries(declared));
});

test("the generated code is current (run scripts/generate-proto.ts if not)", () => {
  const fresh = tempDir();
  execFileSync(process.execPath, [join(ROOT, "scripts/generate-proto.ts"), fresh]);
  const contents = (dir) => readdirSync(dir).map((name) => [name, readFileSync(join(dir, name), "utf8")]);
  expect(contents(join(ROOT, "src/middleware/generated"))).toEqual(contents(fresh));
});
