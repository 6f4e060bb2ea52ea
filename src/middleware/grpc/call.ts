import { type ChannelInterface, type Metadata, status, type StatusObject } from "@grpc/grpc-js";
import type { Soon } from "../../http/body.ts";
import { StageFailure } from "../stage.ts";
import type { Init } from "../wire/codec.ts";
import type { Method } from "../wire/methods.ts";

type RawCall = ReturnType<ChannelInterface["createCall"]>;

/** How long a service has to take its last event and close its side. */
const LINGER_MS = 1000;

/**
 * One gRPC call, read at the caller's pace. It stands on the channel's own call object, since the client classes above
 * that add a stream, interceptors and a stack trace to each call.
 */
export class Call<Event, Result> {
  readonly #onDone: () => void;
  readonly #raw: RawCall;
  readonly #method: Method<Event, Result>;
  readonly #outbox: Buffer[] = [];
  #state: "starting" | "idle" | "writing" | "shut" = "starting";
  #closing = false;
  #flushed: (() => void) | undefined;
  #reader: { resolve(result: Result): void; reject(failure: StageFailure): void } | undefined;
  #reply: Buffer | undefined;
  #outcome: Pick<StatusObject, "code" | "details"> | undefined;
  #linger: NodeJS.Timeout | undefined;

  constructor(raw: RawCall, method: Method<Event, Result>, metadata: Soon<Metadata>, onDone: () => void) {
    this.#raw = raw;
    this.#method = method;
    this.#onDone = onDone;
    if (metadata instanceof Promise) {
      metadata.then(
        (ready) => this.#start(ready),
        () => this.#onStatus({ code: status.UNAUTHENTICATED, details: "no token could be made" }),
      );
    } else {
      this.#start(metadata);
    }
  }

  send(event: Init<Event>): void {
    if (this.#outcome || this.#closing) return;
    this.#outbox.push(this.#method.requestSerialize(event));
    this.#write();
  }

  /** Resolves when all that was sent has been taken. On a dead call it never does: `receive` tells why. */
  flushed(): Promise<void> {
    return new Promise((resolve) => (this.#flushed = resolve));
  }

  /** Sends an event and gives the next result. A unary result counts only once the status is OK. */
  exchange(event: Init<Event>): Promise<Result> {
    this.send(event);
    return this.receive();
  }

  receive(): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (this.#outcome || this.#closing) return reject(this.#failure());
      this.#reader = { resolve, reject };
      if (this.#state !== "starting") this.#raw.startRead();
    });
  }

  /** Sends a last event and half-closes. Cancelling at once could lose that event. */
  close(last: Init<Event>): void {
    this.send(last);
    if (this.#outcome || this.#closing) return;
    this.#closing = true;
    this.#rejectReader();
    this.#linger = setTimeout(() => this.cancel(), LINGER_MS).unref();
    this.#write();
    if (this.#state !== "starting") this.#raw.startRead();
  }

  cancel(): void {
    if (this.#outcome) return;
    const outcome = { code: status.CANCELLED, details: "cancelled" };
    this.#raw.cancelWithStatus(outcome.code, outcome.details);
    this.#onStatus(outcome);
  }

  #start(metadata: Metadata): void {
    if (this.#outcome) return;
    this.#raw.start(metadata, {
      onReceiveMetadata: ignore,
      onReceiveMessage: (bytes: Buffer) => this.#onMessage(bytes),
      onReceiveStatus: (outcome) => this.#onStatus(outcome),
    });
    this.#state = "idle";
    this.#write();
    if (this.#reader || this.#closing) this.#raw.startRead();
  }

  /** grpc-js takes one message at a time. */
  #write(): void {
    if (this.#state !== "idle" || this.#outcome) return;
    const bytes = this.#outbox.shift();
    if (bytes) {
      this.#state = "writing";
      this.#raw.sendMessageWithContext({ callback: (error) => this.#onWritten(error) }, bytes);
    }
    if (bytes ? !this.#method.requestStream : this.#closing) {
      this.#state = "shut";
      this.#raw.halfClose();
    }
  }

  #onWritten(error: unknown): void {
    if (error || this.#state === "shut" || this.#outcome) return;
    this.#state = "idle";
    if (this.#outbox.length === 0) this.#flushed?.();
    this.#write();
  }

  #onMessage(bytes: Buffer): void {
    if (this.#outcome) return;
    if (this.#method.responseStream && !this.#closing) return this.#deliver(bytes);
    if (this.#reply && !this.#closing) return this.cancel();
    this.#reply = bytes;
    this.#raw.startRead();
  }

  #onStatus(outcome: Pick<StatusObject, "code" | "details">): void {
    if (this.#outcome) return;
    this.#outcome = outcome;
    this.#outbox.length = 0;
    clearTimeout(this.#linger);
    if (outcome.code === status.OK && this.#reply) this.#deliver(this.#reply);
    this.#rejectReader();
    this.#onDone();
  }

  #deliver(bytes: Buffer): void {
    const reader = this.#reader;
    this.#reader = undefined;
    try {
      reader?.resolve(this.#method.responseDeserialize(bytes));
    } catch {
      reader?.reject(new StageFailure("response_undecodable", { cause: "its answer is not valid protobuf" }));
    }
  }

  #rejectReader(): void {
    this.#reader?.reject(this.#failure());
    this.#reader = undefined;
  }

  /** The status text is the service's own. It goes in `cause`, which only start-up and `middleware test` show. */
  #failure(): StageFailure {
    const { code, details } = this.#outcome ?? { code: status.CANCELLED, details: "cancelled" };
    return new StageFailure(FAILURES[code] ?? "external_service_error", { cause: `${status[code]}: ${details}` });
  }
}

const FAILURES: Partial<Record<status, string>> = {
  [status.OK]: "stream_ended_early",
  [status.DEADLINE_EXCEEDED]: "middleware_timeout",
  [status.UNIMPLEMENTED]: "method_unimplemented",
};

function ignore(): void {}
