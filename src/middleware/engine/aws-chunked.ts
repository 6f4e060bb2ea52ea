import { Body } from "../../http/body.ts";
import type { HeaderList } from "../../http/headers.ts";
import type { Request } from "../../http/message.ts";
import { refuse, Refused } from "../../http/refusal.ts";
import type { Scope } from "./link.ts";
import { failure } from "./refusals.ts";

const CODING = "aws-chunked";
// No stage sees the framing, so it may hold nothing but sizes, signatures and checksums.
const SIZE = /^([\da-f]{1,12})(?:;chunk-signature=[\da-f*]{64,144})?\r\n$/i;
const TRAILER = /^x-amz-(?:checksum-[a-z\d]{1,12}|trailer-signature): ?[\w+/=*]{1,144}\n?\r\n$/i;
const END_OF_LINE = "\r\n";
const MAX_LINE_BYTES = 256;
const MAX_TRAILERS = 2;
/** Framing waits for its bytes to come out of the stages. Chunks have at least 8 KiB, so this is 512 MiB of them. */
const MAX_WAITING = 65_536;

/**
 * An S3 upload in `aws-chunked` framing. Its headers, and so its signature, promise that framing and the object's
 * length. So stages get the object alone, and what they give back is put into the very framing that it came in.
 */
export class AwsChunked {
  /** The request as stages see it. */
  readonly inner: Request;

  readonly #outer: Request;
  readonly #length: number;
  readonly #scope: Scope;
  /** For each chunk that has been read and not yet written: the framing before it, and its size. */
  readonly #chunks: { before: string; size: number }[] = [];
  /** Everything after the object's last byte. Set once all of it has been read. */
  #closing: string | undefined;
  #unread: Buffer = Buffer.alloc(0);

  private constructor(outer: Request, length: number, scope: Scope) {
    this.#outer = outer;
    this.#length = length;
    this.#scope = scope;
    const codings = outer.headers.items("content-encoding").filter((coding) => coding !== CODING);
    const headers = withCodings(outer.headers, codings.length > 0 ? [codings.join(", ")] : []);
    this.inner = { ...outer, headers, body: Body.generate(this.#object(), () => outer.body.cancel(), length) };
  }

  static of(request: Request, scope: Scope): AwsChunked | undefined {
    const length = request.headers.get("x-amz-decoded-content-length");
    if (length === undefined || !/^\d{1,15}$/.test(length)) return undefined;
    const framed = request.headers.items("content-encoding").includes(CODING);
    return framed ? new AwsChunked(request, Number(length), scope) : undefined;
  }

  /** `inner` is as the stages left it. Throws `Refused`, now or from the body, if they changed its length. */
  reframe(inner: Request): Request {
    const { headers, body } = this.#outer;
    if ((inner.body.length ?? this.#length) !== this.#length) throw this.#resized();
    return {
      ...inner,
      headers: withCodings(inner.headers, headers.all("content-encoding")),
      body: Body.generate(this.#framed(inner.body), () => inner.body.cancel(), body.length),
    };
  }

  async *#object(): AsyncGenerator<Buffer, HeaderList> {
    let before = "";
    for (let left = this.#length; ; before = await this.#line()) {
      if (before !== (left === this.#length ? "" : END_OF_LINE)) throw malformed();
      const line = await this.#line();
      const size = Number.parseInt(SIZE.exec(line)?.[1] ?? "", 16);
      if (size === 0 && left === 0) {
        this.#closing = before + line + (await this.#trailers());
        return this.#outer.body.trailers();
      }
      if (!(size > 0 && size <= left) || this.#chunks.length >= MAX_WAITING) throw malformed();
      this.#chunks.push({ before: before + line, size });
      for (const end = left - size; left > end;) {
        const bytes = await this.#take(left - end);
        left -= bytes.length;
        yield bytes;
      }
    }
  }

  async #trailers(): Promise<string> {
    const lines: string[] = [];
    for (let line = await this.#line(); line !== END_OF_LINE; line = await this.#line()) {
      if (!TRAILER.test(line) || lines.push(line) > MAX_TRAILERS) throw malformed();
    }
    if (this.#unread.length > 0 || (await this.#outer.body.read()) !== null) throw malformed();
    return lines.join("") + END_OF_LINE;
  }

  async #line(): Promise<string> {
    let line = "";
    while (!line.endsWith(END_OF_LINE)) {
      if (line.length > MAX_LINE_BYTES) throw malformed();
      const toLineFeed = this.#unread.subarray(0, MAX_LINE_BYTES).indexOf("\n") + 1;
      line += (await this.#take(toLineFeed || 1)).toString("latin1");
    }
    return line;
  }

  /** At least one byte. */
  async #take(most: number): Promise<Buffer> {
    const bytes = this.#unread.length > 0 ? this.#unread : await this.#outer.body.read();
    if (bytes === null) throw malformed();
    this.#unread = bytes.subarray(most);
    return bytes.subarray(0, most);
  }

  async *#framed(object: Body): AsyncGenerator<Buffer, HeaderList> {
    let room = 0;
    for await (let bytes of object) {
      while (bytes.length > 0) {
        if (room === 0) {
          const chunk = this.#chunks.shift();
          if (!chunk) throw this.#resized();
          room = chunk.size;
          yield Buffer.from(chunk.before);
        }
        const piece = bytes.subarray(0, room);
        bytes = bytes.subarray(room);
        room -= piece.length;
        yield piece;
      }
    }
    if (room > 0 || this.#chunks.length > 0 || this.#closing === undefined) throw this.#resized();
    yield Buffer.from(this.#closing);
    return object.trailers();
  }

  #resized(): Refused {
    const hint = "Middleware changed the length of an aws-chunked upload, which its headers fix. Change the content.";
    return new Refused(failure("request", "aws_chunked_length_changed", hint, this.#scope));
  }
}

function withCodings(headers: HeaderList, lines: readonly string[]): HeaderList {
  return lines.reduce((list, line) => list.append("Content-Encoding", line), headers.without("content-encoding"));
}

function malformed(): Refused {
  return new Refused(
    refuse({
      cause: "malformed",
      status: 400,
      error: "invalid_aws_chunked",
      detail: "the body is not valid aws-chunked framing of the length that x-amz-decoded-content-length states",
      hint: "Send chunks of at least 8 KiB that add up to that length, with no trailers but a checksum and its signature.",
    }),
  );
}
