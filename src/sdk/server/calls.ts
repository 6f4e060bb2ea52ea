import { status, type handleBidiStreamingCall, type handleUnaryCall, type Metadata } from "@grpc/grpc-js";
import { Lifetime } from "../../http/lifetime.ts";
import type { Answer, Opening, StageHead, Unit } from "../../middleware/stage.ts";
import type { Init } from "../../middleware/wire/codec.ts";
import { CallError, statusOf } from "./errors.ts";
import type { Opener } from "./translate.ts";

/** A stage that has been opened for a call. */
export interface Opened {
  readonly opening: Opening;
  begin(subprotocol: string): void;
  unit(unit: Unit): Promise<Answer>;
}

/** One authenticated call. */
export interface Call {
  open(opener: Opener, head: StageHead): Promise<Opened>;
}

export interface Stream<Event extends { readonly event?: string }, Result> extends Call {
  /** The next event, which must be of one of these kinds. It throws when the caller ends the session. */
  next(...kinds: NonNullable<Event["event"]>[]): Promise<Event>;
  expect<Kind extends NonNullable<Event["event"]> & keyof Event>(kind: Kind): Promise<NonNullable<Event[Kind]>>;
  send(result: Init<Result>): Promise<void>;
}

/** Checks a call's token. The lifetime ends with the call, however that went. */
export type Admit = (metadata: Metadata, lifetime: Lifetime) => Promise<Call>;

class SessionEnded extends Error {}

export function unary<Request, Reply>(
  admit: Admit,
  answer: (request: Request, call: Call) => Init<Reply> | Promise<Init<Reply>>,
): handleUnaryCall<Request, Init<Reply>> {
  return (rpc, reply) => {
    const lifetime = new Lifetime();
    void admit(rpc.metadata, lifetime)
      .then((call) => answer(rpc.request, call))
      .then(
        (result) => reply(null, result),
        (error: unknown) => reply(statusOf(error)),
      )
      .finally(() => lifetime.end());
  };
}

export function streaming<Event extends { readonly event?: string }, Result>(
  admit: Admit,
  converse: (stream: Stream<Event, Result>) => Promise<void>,
): handleBidiStreamingCall<Event, Init<Result>> {
  return (rpc) => {
    const lifetime = new Lifetime();
    rpc.once("cancelled", () => lifetime.end());
    const events: AsyncIterator<Event, undefined> = rpc.iterator({ destroyOnReturn: false });

    const read = async (): Promise<Event> => {
      const { value } = await events.next();
      if (!value || value.event === "sessionEnd") throw new SessionEnded();
      return value;
    };
    const next = async (...kinds: unknown[]): Promise<Event> => {
      const event = await read();
      if (kinds.includes(event.event)) return event;
      throw new CallError(
        status.INVALID_ARGUMENT,
        `expected ${kinds.join(" or ")}, not ${event.event ?? "an unknown event"}`,
      );
    };
    const expect = async <Kind extends keyof Event>(kind: Kind): Promise<NonNullable<Event[Kind]>> =>
      (await next(kind))[kind] as NonNullable<Event[Kind]>;
    const send = (result: Init<Result>): Promise<void> => new Promise((resolve) => rpc.write(result, () => resolve()));

    const run = async (): Promise<never> => {
      await converse({ ...(await admit(rpc.metadata, lifetime)), next, expect, send });
      // Input can still be on its way after a denial, and closing under it could hide the denial from the caller.
      for (;;) await read();
    };
    run().catch((error: unknown) => {
      lifetime.end();
      if (error instanceof SessionEnded) rpc.end();
      else rpc.emit("error", statusOf(error));
    });
  };
}
