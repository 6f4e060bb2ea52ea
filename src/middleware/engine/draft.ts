import { Body, type Collected } from "../../http/body.ts";
import { contentCodings, decodedHeaders } from "../../http/coding.ts";
import type { HeaderList } from "../../http/headers.ts";
import { Refused } from "../../http/refusal.ts";
import { type Acceptance, StageFailure, type Unit } from "../stage.ts";
import { MAX_PAYLOAD_BYTES } from "../wire/protocol.ts";
import { decoded, gather, type Gathered, translating } from "./bodies.ts";
import { DuplexBody } from "./duplex.ts";
import { type HeaderRules, withoutIntegrity } from "./header-rules.ts";
import type { Exchange } from "./link.ts";
import { approval, checkTrailerNames, LockstepBody, trailerStep } from "./lockstep.ts";
import { isGrpc } from "./offer.ts";
import { changeRefused } from "./refusals.ts";
import type { StageRun } from "./run.ts";

type Whole = Extract<Collected, { kind: "whole" }>;

/** The most that is held of a body for a streaming stage. */
export function holdLimit({ recheck }: Exchange): number {
  return Math.max(MAX_PAYLOAD_BYTES, recheck?.limit ?? 0);
}

/**
 * A message as the stages so far have left it, and the ways in which the next one can work on its body.
 * Whenever a method throws a `StageFailure`, the draft is still that stage's input, whole.
 */
export class Draft {
  headers: HeaderList;
  body: Body;

  readonly #receiverDecodes: boolean;

  /** A receiver that does not decode keeps coded bytes as they come, so to it the decoded body is another file. */
  constructor(headers: HeaderList, body: Body, receiverDecodes: boolean) {
    this.headers = headers;
    this.body = body;
    this.#receiverDecodes = receiverDecodes;
  }

  get codings(): string[] {
    return this.body.length === 0 ? [] : contentCodings(this.headers);
  }

  async whole(run: StageRun, rules: HeaderRules, limit: number, headChanged: boolean): Promise<void> {
    const input = await this.#gather(run, limit);
    if (input.kind !== "whole") throw notGathered(input, run);
    const { bytes, trailers } = input;
    checkTrailerNames(trailers.names, run);

    const unit: Unit = { kind: "bytes", sequence: 1, data: bytes, last: true, trailers: rules.visible(trailers) };
    const answer = approval(await run.ask((stage) => stage.unit?.(unit)), bytes.length, run, limit);
    const headers = rules.apply(this.headers, answer.headers, "headers");
    let edited = rules.apply(trailers, answer.trailers, "trailers");

    const output = answer.data ?? bytes;
    run.count(bytes.length);
    run.note("allow", headChanged || headers !== this.headers || edited !== trailers || !same(output, bytes));
    run.report(answer);
    if (run.link.operation === "response" && !answer.done) edited = await trailerStep(edited, rules, run);
    run.end("normal");
    await this.#replace(input, output, headers, edited, run);
  }

  async stream(run: StageRun, rules: HeaderRules, opening: Acceptance): Promise<void> {
    run.openStream();
    const held = this.#worthHolding(run) ? await this.#gather(run, holdLimit(run.scope.exchange)) : undefined;
    if (held?.kind === "whole") return this.#streamHeld(held, run, rules, opening);
    if (held && recheckOf(run)) throw notGathered(held, run);

    const { codings } = this;
    if (codings.length > 0) {
      this.body = decoded(this.body, codings, run);
      this.headers = decodedHeaders(this.headers);
    }
    // From here on the input is being used up, and a failure that the stream could not absorb stops the traffic.
    const stop = blocking(run);
    const output = await through(this.body, this.headers, run, rules, opening).catch((error: unknown) => {
      throw stop(error);
    });
    this.headers = output.body.length === this.body.length ? output.headers : output.headers.without("content-length");
    this.body = translating(output.body, output.body.length, stop);
    run.scope.fromClient = false;
  }

  /** Policy must judge a changed body whole, a coded body keeps its bytes if it can, and an empty body is no stream. */
  #worthHolding(run: StageRun): boolean {
    if (this.body.length === 0) return true;
    if (recheckOf(run)) return true;
    return !this.#receiverDecodes && this.body.length !== undefined && this.codings.length > 0;
  }

  async #streamHeld(input: Whole, run: StageRun, rules: HeaderRules, opening: Acceptance): Promise<void> {
    const { headers, body } = await through(input.body, this.headers, run, rules, opening);
    const output = await body.collect(holdLimit(run.scope.exchange));
    if (output.kind === "whole") return this.#replace(input, output.bytes, headers, output.trailers, run);
    if (recheckOf(run)) throw run.block(new StageFailure("held_output_over_capacity"));
    this.headers = decodedHeaders(headers);
    this.body = translating(output.body, body.length, blocking(run));
  }

  /** Reads the body, keeps it as it came, and gives it decoded. */
  async #gather(run: StageRun, limit: number): Promise<Gathered> {
    const { codings } = this;
    const grpc = this.body.length === undefined && run.link.operation === "request" && isGrpc(this.headers);
    // Compressing what is already dense makes it a little larger.
    const raw = await gather(this.body, codings.length > 0 ? limit * 1.01 + 1024 : limit, run, grpc);
    this.body = raw.body;
    if (raw.kind !== "whole") return raw;
    const copy = Body.of(raw.bytes, raw.trailers);
    if (codings.length === 0) return { kind: "whole", bytes: raw.bytes, trailers: raw.trailers, body: copy };

    const plain = decoded(copy, codings, run);
    try {
      return await gather(plain, limit, run);
    } finally {
      plain.cancel();
    }
  }

  async #replace(input: Whole, bytes: Buffer, headers: HeaderList, trailers: HeaderList, run: StageRun): Promise<void> {
    const coded = this.codings.length > 0;
    const before = this.headers;
    // A generation 1 stage may name a coding of its own, which then describes the bytes that it saw or gave.
    const recoded = coded && headers.all("content-encoding").join() !== before.all("content-encoding").join();
    this.headers = trailers.size === 0 ? headers.without("trailer") : headers;
    if (same(bytes, input.bytes) && !recoded) {
      if (trailers !== input.trailers) this.body = await withTrailers(this.body, trailers);
      return;
    }

    const { operation, dialect } = run.link;
    // A generation 2 stage keeps validators right by itself. A request's are left for the origin to check.
    const stale = operation === "response" && dialect !== "hooks";
    if (coded) this.headers = decodedHeaders(this.headers);
    else this.headers = (stale ? withoutIntegrity(this.headers) : this.headers).without("content-length");
    const ownCoding = recoded ? headers.all("content-encoding").at(-1) : undefined;
    if (ownCoding !== undefined) this.headers = this.headers.append("content-encoding", ownCoding);
    this.body = Body.of(bytes, stale ? withoutIntegrity(trailers) : trailers);

    const recheck = recheckOf(run);
    if (!recheck) return;
    const refusal = bytes.length > recheck.limit ? recheck.tooLarge() : recheck.judge(bytes);
    if (refusal) throw new Refused(changeRefused(run.link, refusal, run.scope));
  }
}

async function through(
  input: Body,
  headers: HeaderList,
  run: StageRun,
  rules: HeaderRules,
  { action, readOnly, sameLength }: Acceptance,
): Promise<{ headers: HeaderList; body: Body }> {
  if (action === "stream") {
    const keepsLength = readOnly === true || sameLength === true;
    const source = new LockstepBody(input, run, rules, keepsLength);
    return { headers, body: new Body(source, keepsLength ? input.length : undefined) };
  }
  const duplex = new DuplexBody(input, run, rules);
  return { headers: await duplex.start(headers), body: new Body(duplex, duplex.length) };
}

function recheckOf({ link, scope }: StageRun): Exchange["recheck"] {
  return link.operation === "request" ? scope.exchange.recheck : undefined;
}

function blocking(run: StageRun): (error: unknown) => unknown {
  return (error) => (error instanceof StageFailure ? run.block(error) : error);
}

function same(a: Buffer, b: Buffer): boolean {
  return a === b || a.equals(b);
}

async function withTrailers(held: Body, trailers: HeaderList): Promise<Body> {
  return Body.of((await held.read()) ?? Buffer.alloc(0), trailers);
}

function notGathered(gathered: Exclude<Gathered, Whole>, run: StageRun): StageFailure {
  return new StageFailure(gathered.kind === "late" ? gathered.code : tooLarge(run));
}

export function tooLarge(run: StageRun): string {
  return run.link.operation === "request" ? "request_body_over_capacity" : "whole_body_over_capacity";
}
