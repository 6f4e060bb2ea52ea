import type { Socket } from "node:net";
import type { Soon } from "../http/body.ts";
import { limitHint, type Limits } from "../http/limits.ts";
import type { Message, MessageFilter } from "../http/message.ts";
import { refusalOf, refuse, type Refusal } from "../http/refusal.ts";
import type { Exchange } from "./exchange.ts";
import { frames, type Receiver, type Sender } from "./frames.ts";
import { CLIENT_LEFT, ORIGIN_LEFT } from "./refusals.ts";

const MAX_FRAGMENTS = 4096;
/** Each read is an allocation, so a frame sent a byte at a time would cost far more than its size. */
const MAX_BUFFERED_READS = 256 * 1024;
/** How long a peer has to take its close frame. */
const CLOSE_GRACE_MS = 10_000;
const NO_STATUS = 1005;

export interface RelayFilters {
  readonly fromClient: readonly MessageFilter[];
  readonly fromOrigin: readonly MessageFilter[];
  /** For the payload of the origin's pings, pongs and close frame, which could echo a secret too. */
  readonly mask: (bytes: Buffer) => Buffer;
}

type Frame =
  | Message
  | { readonly kind: "ping"; readonly data: Buffer }
  | { readonly kind: "pong"; readonly data: Buffer }
  | { readonly kind: "close"; readonly data: Buffer; readonly code: number }
  /** The peer's socket ended, or sent something that is not a WebSocket frame. */
  | { readonly kind: "broken"; readonly refusal: Refusal };

/** One peer of a relayed WebSocket. */
class Peer {
  readonly socket: Socket;
  readonly isClient: boolean;
  /** It has been sent a close frame. */
  closing = false;
  readonly #sender: Sender;

  constructor(socket: Socket, isClient: boolean) {
    this.socket = socket;
    this.isClient = isClient;
    this.#sender = new (frames().Sender)(socket);
    socket.allowHalfOpen = true;
  }

  send(frame: Exclude<Frame, { kind: "broken" }>): void {
    if (this.closing || !this.socket.writable) return;
    const mask = !this.isClient;
    if (frame.kind === "close") {
      this.closing = true;
      this.#sender.close(frame.code === NO_STATUS ? undefined : frame.code, frame.data, mask);
    } else if (frame.kind === "ping" || frame.kind === "pong") {
      this.#sender[frame.kind](frame.data, mask);
    } else {
      this.#sender.send(frame.data, { binary: frame.kind === "binary", fin: true, mask });
    }
  }

  /** A peer that vanished is passed on as such, with no close frame. */
  hangUp(refusal: Refusal | undefined): void {
    const vanished = refusal === CLIENT_LEFT || refusal === ORIGIN_LEFT;
    if (refusal && !vanished) this.send({ kind: "close", code: refusal.closeCode ?? 1008, data: Buffer.alloc(0) });
    // Reading on keeps the kernel from answering unread bytes with a reset, which could overtake the close frame.
    this.socket.end().resume();
    if (this.socket.destroyed) return;
    const timer = setTimeout(() => this.socket.destroy(), CLOSE_GRACE_MS).unref();
    this.socket.once("close", () => clearTimeout(timer));
  }
}

/** One direction of the relay: it reassembles messages, filters them one at a time and sends them on in order. */
class Direction {
  /** Since when part of a message has been waiting for the rest. */
  assemblingSince: number | undefined;
  readonly #from: Peer;
  readonly #to: Peer;
  readonly #filters: readonly MessageFilter[];
  readonly #mask: RelayFilters["mask"];
  readonly #exchange: Exchange;
  readonly #receiver: Receiver;
  #queue: Frame[] = [];
  #working = false;

  constructor(from: Peer, to: Peer, filters: RelayFilters, exchange: Exchange, limits: Limits) {
    this.#from = from;
    this.#to = to;
    this.#filters = from.isClient ? filters.fromClient : filters.fromOrigin;
    this.#mask = from.isClient ? (bytes) => bytes : filters.mask;
    this.#exchange = exchange;

    this.#receiver = this.#makeReceiver(limits);
    const gone = (): void => {
      this.#queue.push({ kind: "broken", refusal: from.isClient ? CLIENT_LEFT : ORIGIN_LEFT });
      this.#work();
    };
    from.socket.on("data", (chunk: Buffer) => {
      if (exchange.lifetime.ended) return;
      (from.isClient ? exchange.sent : exchange.received)(chunk.length);
      this.#receiver.write(chunk);
      this.#work();
    });
    from.socket.once("end", gone).once("close", gone).resume();
    to.socket.on("drain", () => this.#work());
    if (from.socket.destroyed || from.socket.readableEnded) gone();
  }

  #makeReceiver(limits: Limits): Receiver {
    const { isClient } = this.#from;
    return new (frames().Receiver)({
      isServer: isClient,
      maxPayload: limits.websocket_message_bytes,
      maxFragments: MAX_FRAGMENTS,
      maxBufferedChunks: MAX_BUFFERED_READS,
    })
      .on("message", (data: Buffer, binary: boolean) => {
        this.assemblingSince = undefined;
        this.#queue.push({ kind: binary ? "binary" : "text", data });
      })
      .on("ping", (data: Buffer) => this.#queue.push({ kind: "ping", data }))
      .on("pong", (data: Buffer) => this.#queue.push({ kind: "pong", data }))
      .on("conclude", (code: number, data: Buffer) => this.#queue.push({ kind: "close", code, data }))
      .on("error", (error: Error & { code?: string }) => {
        this.#queue.push({ kind: "broken", refusal: badFrame(error.code, isClient, limits) });
        this.#work();
      });
  }

  #work(): void {
    const { lifetime } = this.#exchange;
    if (lifetime.ended) return;
    if (this.#working) return this.#pause();
    this.#working = true;
    this.#drain().then(
      () => {
        this.#working = false;
        if (this.#queue.length > 0) this.#work();
        else if (this.#to.socket.writableNeedDrain && !lifetime.ended) this.#pause();
        else this.#resume();
      },
      (error: unknown) => lifetime.end(refusalOf(error)),
    );
  }

  /** While it is the proxy that is not reading, the sender is not late. */
  #pause(): void {
    this.#from.socket.pause();
    this.assemblingSince = undefined;
  }

  #resume(): void {
    const { _state, _bufferedBytes, _fragmented } = this.#receiver;
    this.assemblingSince = _state + _bufferedBytes + _fragmented > 0 ? (this.assemblingSince ?? Date.now()) : undefined;
    this.#from.socket.resume();
  }

  async #drain(): Promise<void> {
    const { lifetime } = this.#exchange;
    const { socket } = this.#to;
    const batch = this.#queue;
    this.#queue = [];
    // Frames that arrived together leave together.
    socket.cork();
    try {
      for (const frame of batch) {
        // After its close frame, a peer that hangs up has done nothing wrong.
        if (frame.kind === "broken") return this.#to.closing ? this.#closed() : lifetime.end(frame.refusal);
        if (frame.kind === "ping" || frame.kind === "pong" || frame.kind === "close") {
          this.#to.send({ ...frame, data: this.#mask(frame.data) });
          if (frame.kind === "close") this.#closed();
          continue;
        }
        let result = filter(frame, this.#filters);
        if (result instanceof Promise) {
          socket.uncork();
          result = await result.finally(() => socket.cork());
        }
        if (result.kind === "refusal") return lifetime.end(result);
        if (lifetime.ended) return;
        this.#to.send(result);
      }
    } finally {
      socket.uncork();
    }
  }

  #closed(): void {
    if (this.#from.closing || !this.#from.socket.writable) this.#exchange.lifetime.end();
  }
}

/** The one path for WebSocket messages, whoever inspects them. Resolves when the WebSocket is over. */
export function relayMessages(
  clientSocket: Socket,
  originSocket: Socket,
  filters: RelayFilters,
  exchange: Exchange,
  limits: Limits,
): Promise<Refusal | undefined> {
  const client = new Peer(clientSocket, true);
  const origin = new Peer(originSocket, false);
  exchange.assemblers = [
    new Direction(client, origin, filters, exchange, limits),
    new Direction(origin, client, filters, exchange, limits),
  ];
  return new Promise((resolve) => {
    exchange.lifetime.onEnd((refusal) => {
      client.hangUp(refusal);
      origin.hangUp(refusal);
      resolve(refusal);
    });
  });
}

function filter(message: Message, filters: readonly MessageFilter[], from = 0): Soon<Message | Refusal> {
  const step = filters[from];
  if (!step) return message;
  const next = (result: Message | Refusal): Soon<Message | Refusal> =>
    result.kind === "refusal" ? result : filter(result, filters, from + 1);
  const result = step(message);
  return result instanceof Promise ? result.then(next) : next(result);
}

function badFrame(code: string | undefined, fromClient: boolean, limits: Limits): Refusal {
  const sender = fromClient ? "the client" : "the origin";
  if (code === "WS_ERR_UNSUPPORTED_MESSAGE_LENGTH" || code === "WS_ERR_UNSUPPORTED_DATA_PAYLOAD_LENGTH") {
    return refuse({
      cause: "limit",
      status: 413,
      error: "websocket_message_too_large",
      detail: `${sender} sent a WebSocket message that is too large to inspect`,
      hint: limitHint(limits, "websocket_message_bytes"),
      closeCode: 1009,
    });
  }
  return refuse({
    cause: "malformed",
    status: 400,
    error: "websocket_protocol_error",
    detail: `${sender} broke the WebSocket protocol (${code ?? "unknown error"})`,
    hint: "Frames must follow RFC 6455, and text must be UTF-8.",
    closeCode: code === "WS_ERR_INVALID_UTF8" ? 1007 : 1002,
  });
}
