import { INTEGRITY_HEADERS } from "../http/coding.ts";
import type { Answer, Opening, Stage, StageHead, Unavailable, Unit } from "../middleware/stage.ts";
import type { ChunkHandler, HttpMessage } from "./handlers.ts";
import { destinationOf, headerRecord } from "./subjects.ts";
import { strictText } from "./text.ts";
import { Abandoned, answerOf, decide, denialOf, type Checked, type KitReport } from "./verdict.ts";

export class BodyUnavailable extends Error {
  constructor(way: "buffered" | "streamed", reason: Unavailable) {
    super(`this body cannot be ${way} (${reason.replaceAll("_", " ")})`);
  }
}

/**
 * Runs a request or response handler as a stage. The protocol wants the body mode first and the verdict later,
 * while a handler is one function. So the handler starts with the head alone, and what it does picks the mode:
 * asking for the body makes it `whole`, and the handler sleeps until the body is there.
 */
export class HttpStage implements Stage {
  readonly #head: StageHead;
  readonly #handler: (message: HttpMessage) => unknown;
  readonly #onError: (error: unknown) => void;
  #verdict: Promise<Checked> | undefined;
  #stream: ChunkHandler | undefined;
  #mayHold = false;
  #body: Promise<Buffer> | undefined;
  #waiting: { resolve(body: Buffer): void; reject(error: Error): void } | undefined;

  constructor(head: StageHead, handler: (message: HttpMessage) => unknown, onError: (error: unknown) => void) {
    this.#head = head;
    this.#handler = handler;
    this.#onError = onError;
  }

  open(): Promise<Opening> {
    return new Promise((resolve, reject) => {
      const bytes = (): Promise<Buffer> => (this.#body ??= this.#askForBody(resolve));
      const message: HttpMessage = {
        ...destinationOf(this.#head),
        headers: headerRecord(this.#head.headers),
        length: this.#head.body.length,
        canBuffer: this.#isEmpty || !this.#head.body.noWhole,
        bytes,
        text: async () => strictText(await bytes()),
      };
      this.#verdict = decide("message", () => this.#handler(message), this.#onError).then((verdict) =>
        this.#withoutValidators(verdict),
      );
      this.#verdict.then((verdict) => this.#waiting ?? resolve(this.#openingOf(verdict))).catch(reject);
    });
  }

  async unit({ data, last }: Unit): Promise<Answer> {
    if (this.#stream) {
      const piece = await this.#judgeChunk(this.#stream, data, last);
      // Part of a chunk that was replaced may have been put aside, for any later one.
      this.#mayHold ||= piece.replace !== undefined;
      return { ...answerOf(piece), ...(this.#mayHold && !last && { holding: true }) };
    }
    this.#waiting?.resolve(data);
    const verdict = (await this.#verdict) as Checked;
    if (verdict.deny || !verdict.stream) return answerOf(verdict);
    const piece = await this.#judgeChunk(verdict.stream, data, true);
    return answerOf({ ...verdict, ...piece, findings: [...(verdict.findings ?? []), ...(piece.findings ?? [])] });
  }

  end(): void {
    this.#waiting?.reject(new Abandoned());
  }

  get #isEmpty(): boolean {
    return this.#head.body.length === 0 || this.#head.body.noWhole === "bodyless";
  }

  #askForBody(open: (opening: Opening) => void): Promise<Buffer> {
    const { noWhole } = this.#head.body;
    const body = new Promise<Buffer>((resolve, reject) => {
      if (this.#isEmpty) return resolve(Buffer.alloc(0));
      if (noWhole) return reject(new BodyUnavailable("buffered", noWhole));
      this.#waiting = { resolve, reject };
      open({ action: "whole" });
    });
    // The handler may never look at it.
    body.catch(() => {});
    return body;
  }

  /** For a handler that decided without waiting for the body. */
  #openingOf(verdict: Checked): Opening & KitReport {
    if (verdict.deny) return denialOf(verdict);
    const { replace, stream, headers, findings, metadata } = verdict;
    const { noWhole, noStream } = this.#head.body;
    const outcome = { headers, findings, metadata };

    const nothingToDo = noWhole === "bodyless" || (this.#isEmpty && replace?.length === 0);
    if (nothingToDo || !(replace ?? stream)) return { action: "head", ...outcome };
    if (stream && !noStream && (noWhole || !this.#isEmpty)) {
      this.#stream = stream;
      return { action: "stream", ...outcome };
    }
    if (noWhole) {
      const error =
        stream && noStream ? new BodyUnavailable("streamed", noStream) : new BodyUnavailable("buffered", noWhole);
      this.#onError(error);
      throw error;
    }
    this.#verdict = Promise.resolve({ replace, stream });
    return { action: "whole", ...outcome };
  }

  /** An ETag or digest of the origin's body would be false of a changed one. The handler may set its own. */
  #withoutValidators(verdict: Checked): Checked {
    const { operation, headers } = this.#head;
    if (operation !== "response" || this.#isEmpty || !(verdict.replace ?? verdict.stream)) return verdict;
    const stale = [...INTEGRITY_HEADERS].filter((name) => headers.has(name));
    return {
      ...verdict,
      headers: [...stale.map((name) => ({ action: "remove", name }) as const), ...(verdict.headers ?? [])],
    };
  }

  #judgeChunk(handler: ChunkHandler, data: Buffer, last: boolean): Promise<Checked> {
    return decide("piece", () => handler(data, last), this.#onError);
  }
}
