import * as grpc from "@grpc/grpc-js";
import { onTestFinished } from "vitest";
import { METHODS } from "../../src/middleware/wire/methods.ts";
import { CAPABILITY, MAX_MESSAGE_BYTES } from "../../src/middleware/wire/protocol.ts";
import { fromStruct } from "../../src/middleware/wire/values.ts";

/** A decoded protobuf message, or what an encoder takes. Scripts are meant to be able to get these wrong. */
// oxlint-disable-next-line typescript/no-explicit-any
export type Wire = Record<string, any>;

export const DENY = Symbol("deny");

const BINDINGS = {
  request: { operation: 1, phase: 1 },
  response: { operation: 3, phase: 2 },
  websocket: { operation: 2, phase: 1 },
  "websocket-return": { operation: 2, phase: 2 },
};

/** One event that reached the service. */
export interface Step {
  method: keyof typeof METHODS;
  /** The event's oneof member, such as `preflight`, `body`, `inputChunk` or `sessionEnd`; for a unary call, its method. */
  kind: string;
  /** That member, or the unary request. */
  event: Wire;
  token: string | undefined;
}

export interface Turn extends Step {
  /** What a well-behaved service would send now. */
  proper: Wire[];
  /** Ends the call: with a gRPC status, or cleanly. */
  hangUp(code?: grpc.status): void;
  send(result: Wire): void;
}

export interface ServiceScript {
  generation?: 1 | 2;
  /** Default: requests only. */
  operations?: (keyof typeof BINDINGS)[];
  limit?: number;
  /** How bodies are asked for, where there is a choice. `stream` is duplex in generation 2. Default: `whole`. */
  mode?: "whole" | "stream" | "skip";
  binary?: boolean;
  /** The verdict on each body, unit or message: a replacement, DENY, or nothing to allow it. */
  judge?(data: Buffer, config: Wire): Buffer | string | typeof DENY | undefined;
  /** Gives the results to send in place of `turn.proper`; nothing keeps those. It sees `describe` too. */
  answer?(turn: Turn): Wire[] | void | Promise<Wire[] | void>;
  tls?: { cert: string; key: string };
  /** Set to false for streams too large to keep. */
  record?: boolean;
}

export type TestService = Awaited<ReturnType<typeof startService>>;

/** A `judge` that replaces `config.term` by `config.with`, and denies content that holds `config.deny`. */
export function replaceTerm(data: Buffer, config: Wire): Buffer | typeof DENY | undefined {
  if (config.deny && data.includes(config.deny)) return DENY;
  if (!config.term || !data.includes(config.term)) return undefined;
  return Buffer.from(data.toString("latin1").replaceAll(config.term, config.with ?? "[X]"), "latin1");
}

/** A middleware service on plain grpc-js, stopped when the test ends. The script may be changed while it runs. */
export async function startService(script: ServiceScript = {}) {
  const steps: Step[] = [];
  let openCalls = 0;
  let server: grpc.Server;

  async function take(turn: Omit<Turn, "proper">, state: Wire): Promise<void> {
    const { method, kind, event, token } = turn;
    if (script.record !== false) steps.push({ method, kind, event, token });
    const proper = properResults(turn, state, script);
    for (const result of (await script.answer?.({ ...turn, proper })) ?? proper) turn.send(result);
  }

  const tokenOf = (call: { metadata: grpc.Metadata }) => (call.metadata.get("authorization")[0] as string)?.slice(7);
  const failure = (code: grpc.status) => ({ code, details: "free text from the service" });

  const unary =
    (method: Step["method"]): grpc.handleUnaryCall<Wire, Wire> =>
    (call, reply) => {
      openCalls++;
      call.once("cancelled", () => openCalls--);
      const send = (result: Wire) => reply(null, result);
      const hangUp = (code = grpc.status.INTERNAL) => reply(failure(code));
      void take({ method, kind: method, event: call.request, token: tokenOf(call), send, hangUp }, {});
    };

  const streaming =
    (method: Step["method"]): grpc.handleBidiStreamingCall<Wire, Wire> =>
    (call) => {
      openCalls++;
      call.once("cancelled", () => openCalls--);
      const send = (result: Wire) => call.writable && call.write(result);
      const hangUp = (code?: grpc.status) => (code ? call.emit("error", failure(code)) : call.end());
      const state = {};
      const serve = async (message: Wire) => {
        await take(
          { method, kind: message.event, event: message[message.event], token: tokenOf(call), send, hangUp },
          state,
        );
        if (call.writableNeedDrain) await new Promise((resolve) => call.once("drain", resolve));
      };
      let serving = Promise.resolve();
      call.on("data", (message: Wire) => {
        call.pause();
        serving = serve(message).then(() => void call.resume());
      });
      call.on("end", () => void serving.then(() => call.end()));
    };

  async function listen(port: number): Promise<number> {
    server = new grpc.Server({ "grpc.max_receive_message_length": MAX_MESSAGE_BYTES });
    const methods = Object.keys(METHODS) as Step["method"][];
    server.addService(
      METHODS,
      Object.fromEntries(methods.map((name) => [name, METHODS[name].requestStream ? streaming(name) : unary(name)])),
    );
    const { tls } = script;
    const security = tls
      ? grpc.ServerCredentials.createSsl(null, [
          { cert_chain: Buffer.from(tls.cert), private_key: Buffer.from(tls.key) },
        ])
      : grpc.ServerCredentials.createInsecure();
    return new Promise((resolve, reject) =>
      server.bindAsync(`127.0.0.1:${port}`, security, (error, bound) => (error ? reject(error) : resolve(bound))),
    );
  }

  const port = await listen(0);
  onTestFinished(() => server.forceShutdown());
  const endpoint = script.tls ? `https://localhost:${port}` : `http://127.0.0.1:${port}`;

  /** The keys of its registration. */
  const table = (name: string, extra: Wire = {}): Wire => ({
    name,
    grpc_endpoint: endpoint,
    max_payload_bytes: script.limit ?? 262_144,
    timeout: "20s",
    allow_insecure_transport: !script.tls,
    ...extra,
  });

  return {
    script,
    endpoint,
    steps,
    table,
    /** Its registration, for a settings file. */
    toml: (name: string, extra?: Wire) =>
      `[[openshell.supervisor.middleware]]\n${Object.entries(table(name, extra))
        .map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`)
        .join("")}`,
    /** The events of one kind, in order of arrival. */
    seen: (kind: string) => steps.filter((step) => step.kind === kind).map((step) => step.event),
    /** Everything that it was sent, as text to search. */
    transcript: () =>
      JSON.stringify(steps, (_key, value) => (value?.type === "Buffer" ? Buffer.from(value.data).toString() : value)) +
      steps.map(({ event }) => String(event.body ?? event.data ?? event.binary ?? "")).join("\n"),
    openCalls: () => openCalls,
    /** As if the process were killed. */
    kill: () => server.forceShutdown(),
    restart: () => listen(port),
  };
}

function properResults({ method, kind, event }: Omit<Step, "token">, state: Wire, script: ServiceScript): Wire[] {
  if (kind === "describe") return [manifest(script)];
  if (kind === "validateConfig") return [{ valid: true }];
  if (event.config) state.config = fromStruct(event.config);
  const judge = (data: Buffer | string) => {
    const verdict = script.judge?.(Buffer.from(data), state.config);
    return typeof verdict === "string" ? Buffer.from(verdict) : verdict;
  };
  const reasonCode = "not_allowed";
  const hookDenial = [{ [method === "requestHook" ? "deny" : "blockDelivery"]: { diagnostics: { reasonCode } } }];
  const mode = script.mode ?? "whole";
  const { sequence } = event;

  switch (`${method.replace(/.*Hook/, "hook")} ${kind}`) {
    case "request request": {
      const verdict = judge(event.body);
      return [verdict === DENY ? { decision: 2, reasonCode } : { decision: 1, hasBody: !!verdict, body: verdict }];
    }
    case "response preflight": {
      const bodyMode = event.permittedBodyModes.length === 1 ? 1 : mode === "whole" ? 2 : 3;
      return [{ preflightResult: mode === "skip" ? { skip: {} } : { inspect: { bodyMode } } }];
    }
    case "response body": {
      const data = judge(event.data);
      if (data === DENY) return [{ bodyResult: { sequence, blockDelivery: {}, reasonCode } }];
      return [{ bodyResult: data ? { sequence, transform: { data } } : { sequence, passThrough: {} } }];
    }
    case "response trailers":
      return [{ trailersResult: {} }];
    case "hook preflight": {
      if (mode === "skip" || event.permittedBodyModes.length === 0)
        return [{ preflightResult: { continueWithoutBody: {} } }];
      state.duplex = mode === "stream";
      const inspect = state.duplex ? { duplex: {} } : { wholeBody: { maxBodyBytes: event.limits.maxWholeBodyBytes } };
      return [{ preflightResult: { inspect } }];
    }
    case "hook begin":
      return state.duplex ? [{ outputStart: {} }] : [];
    case "hook wholeBody": {
      const replacement = judge(event.data);
      return replacement === DENY
        ? hookDenial
        : [{ wholeBodyResult: replacement ? { replacement } : { unchanged: {} } }];
    }
    case "hook inputChunk": {
      const data = judge(event.data) ?? event.data;
      return data === DENY ? hookDenial : data.length > 0 ? [{ outputChunk: { data } }] : [];
    }
    case "hook inputEnd":
      return [{ finish: {} }];
    case "webSocket preflight":
      return [{ preflightDecision: { action: mode === "skip" ? 2 : 1 } }];
    case "webSocket message": {
      const data = judge(event[event.payload]);
      if (data === DENY) return [{ messageResult: { sequence, decision: 2, reasonCode } }];
      const replacement = data && (event.payload === "text" ? { text: data.toString() } : { binary: data });
      return [{ messageResult: { sequence, decision: 1, ...replacement } }];
    }
    default:
      return [];
  }
}

function manifest({ generation = 1, operations = ["request"], limit = 262_144, binary }: ServiceScript): Wire {
  const required = generation === 2 ? [CAPABILITY.contract, CAPABILITY.httpHooks] : [CAPABILITY.contract];
  return {
    name: "test/service",
    bindings: operations.map((operation) => ({ ...BINDINGS[operation], maxPayloadBytes: limit })),
    extension: {
      protocolVersion: { major: 1 },
      implementationName: "test",
      implementationVersion: "1",
      supportedCapabilities: binary ? [...required, CAPABILITY.webSocketBinary] : required,
      requiredCapabilities: required,
    },
  };
}
