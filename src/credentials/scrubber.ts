import { Body, type BodyFilter } from "../http/body.ts";
import { contentCodings, decodeBody, decodedHeaders } from "../http/coding.ts";
import { HeaderList } from "../http/headers.ts";
import type { Limits } from "../http/limits.ts";
import type { Response } from "../http/message.ts";
import type { Refusal } from "../http/refusal.ts";
import type { Trace } from "../http/trace.ts";
import type { Finder, Hit } from "./finder.ts";
import { undecodable } from "./refusals.ts";
import type { Watchlist } from "./watchlist.ts";

const MASK = "*";
const NOTHING = Buffer.alloc(0);

type EchoPlace = "header" | "trailer" | "body" | "message";

/** Takes secrets out of everything that comes back in one exchange. */
export class Scrubber implements BodyFilter {
  readonly #watchlist: Watchlist;
  readonly #trace: Trace;
  readonly #limits: Limits;
  /** It knows the value that the request carried, however long ago that was. */
  readonly #first: Finder;
  /** The body's last bytes, as they arrived, while they are a word that opens as a secret does. */
  #held: Buffer = NOTHING;
  /** How many of those are the end of a secret that was found before them. */
  #heldInSecret = 0;
  /** How much of the body is to come. Nothing is held back from a chunk that is known to be the last. */
  #left = Number.POSITIVE_INFINITY;
  #noted: Set<string> | undefined;

  constructor(watchlist: Watchlist, trace: Trace, limits: Limits) {
    this.#watchlist = watchlist;
    this.#trace = trace;
    this.#limits = limits;
    this.#first = watchlist.current;
  }

  /** Also for the heads of 1xx replies. */
  response(response: Response): Response | Refusal {
    let { headers, body } = response;
    if (body.length !== 0) {
      const codings = contentCodings(headers);
      if (codings.length > 0) {
        const decoded = response.status === 206 ? undefined : decodeBody(body, codings, this.#limits);
        if (!decoded) {
          body.cancel();
          return undecodable();
        }
        [headers, body] = [decodedHeaders(headers), decoded];
      }
      this.#left = body.length ?? Number.POSITIVE_INFINITY;
    }
    const finder = this.#finder;
    return {
      ...response,
      statusText: this.#text(finder, response.statusText, "header"),
      headers: this.#headers(finder, headers, "header"),
      body: body === Body.none ? body : body.through(this, body.length),
    };
  }

  /** A whole message, with a mask of the same length over each secret. */
  message(bytes: Buffer): Buffer {
    const hits = this.#finder.find(bytes);
    return hits.length === 0 ? bytes : this.#masked(bytes, hits, "message");
  }

  push(chunk: Buffer): Buffer {
    this.#left -= chunk.length;
    return this.#release(this.#held.length === 0 ? chunk : Buffer.concat([this.#held, chunk]), this.#left === 0);
  }

  flush(): Buffer {
    return this.#held.length === 0 ? NOTHING : this.#release(this.#held, true);
  }

  trailers(trailers: HeaderList): HeaderList {
    return trailers.size === 0 ? trailers : this.#headers(this.#finder, trailers, "trailer");
  }

  get #finder(): Finder {
    return this.#watchlist.since(this.#first);
  }

  #release(bytes: Buffer, final: boolean): Buffer {
    const finder = this.#finder;
    const hits = finder.find(bytes);
    const settled = final ? bytes.length : finder.settled(bytes);
    // A secret that starts among the held bytes is found again with the next chunk.
    while (hits.length > 0 && (hits.at(-1) as Hit).start >= settled) hits.pop();
    const whole = settled === bytes.length;
    // A copy, so that a few held bytes do not keep a large chunk alive.
    this.#held = whole ? NOTHING : Buffer.from(bytes.subarray(settled));
    const ready = whole ? bytes : bytes.subarray(0, settled);
    if (hits.length === 0 && this.#heldInSecret === 0) return ready;

    const output = this.#masked(ready, hits, "body").fill(MASK, 0, Math.min(this.#heldInSecret, settled));
    const end = hits.reduce((last, hit) => Math.max(last, hit.end), this.#heldInSecret);
    this.#heldInSecret = Math.max(0, end - settled);
    return output;
  }

  #masked(bytes: Buffer, hits: readonly Hit[], place: EchoPlace): Buffer {
    const output = Buffer.from(bytes);
    for (const { start, end } of hits) output.fill(MASK, start, Math.min(end, output.length));
    this.#note(hits, place);
    return output;
  }

  #headers(finder: Finder, headers: HeaderList, place: EchoPlace): HeaderList {
    if (!headers.raw.some((text) => text.length >= finder.window)) return headers;
    const raw = headers.raw.map((text) => this.#text(finder, text, place));
    if (raw.every((text, at) => text === headers.raw[at])) return headers;
    // A placeholder is not a valid name, so a line whose name held a secret is dropped.
    return new HeaderList(raw.filter((_, at) => raw[at - (at % 2)] === headers.raw[at - (at % 2)]));
  }

  #text(finder: Finder, text: string, place: EchoPlace): string {
    if (text.length < finder.window) return text;
    const hits = finder.find(Buffer.from(text, "latin1"));
    if (hits.length === 0) return text;
    let output = "";
    let done = 0;
    for (const { start, end, needle } of hits) {
      if (start >= done) output += text.slice(done, start) + needle.placeholder;
      done = Math.max(done, end);
    }
    this.#note(hits, place);
    return output + text.slice(done);
  }

  /** The first echo in each place is reported at once. A stream of them must not flood the log. */
  #note(hits: readonly Hit[], place: EchoPlace): void {
    for (const provider of new Set(hits.map(({ needle }) => needle.provider))) {
      const key = `${place} ${provider}`;
      if ((this.#noted ??= new Set()).has(key)) continue;
      this.#noted.add(key);
      const count = hits.filter(({ needle }) => needle.provider === provider).length;
      this.#trace.note({ kind: "credential", provider, action: "scrubbed", place, count });
    }
  }
}
