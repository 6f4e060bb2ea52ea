import type { HeaderList } from "../../../http/headers.ts";
import { decodeBasic, percentDecode } from "../../../http/placeholder.ts";
import type { Answer, Denial, Finding, HeaderEdit, Opening, Stage, StageHead, Unit } from "../../stage.ts";
import type { Mode, SecretsConfig } from "./config.ts";
import { Frames } from "./frames.ts";
import { LABEL, type Scanner } from "./scanner.ts";

/** A body of a stated length up to this is judged whole, so that a denial is a clean reply and nothing has left. */
const WHOLE_BYTES = 1024 * 1024;

export class SecretsStage implements Stage {
  readonly #head: StageHead;
  readonly #config: SecretsConfig;
  readonly #mode: Mode;
  /** What was found and is not yet reported. */
  readonly #counts = new Map<string, number>();
  readonly #frames: Frames | undefined;
  #body: Scanner | undefined;

  constructor(head: StageHead, config: SecretsConfig) {
    this.#head = head;
    this.#config = config;
    this.#frames = Frames.of(head.headers);
    this.#mode = head.operation === "request" || head.operation === "websocket" ? config.outbound : config.inbound;
  }

  open(): Opening {
    const { operation, headers, body } = this.#head;
    if (this.#mode === "off") return { action: "skip" };
    if (operation === "websocket" || operation === "websocket-return") return { action: "stream" };

    const target = operation === "request" ? this.#maskTarget() : undefined;
    const edits = this.#maskHeaders(headers);
    const findings = this.#takeFindings();
    if (findings && this.#mode === "deny") return { ...denial(findings), target };

    const redact = this.#mode === "redact";
    const outcome = redact ? { findings, target, headers: edits } : { findings, loggedTarget: target };
    const passUnread = body.unreadable !== undefined && this.#mode === "report";
    if (passUnread || body.length === 0 || body.noWhole === "bodyless") return { action: "head", ...outcome };
    const small = body.length !== undefined && body.length <= WHOLE_BYTES;
    if (!body.noWhole && (small || body.noStream)) return { action: "whole", ...outcome };
    return { action: "stream", readOnly: !redact, sameLength: true, ...outcome };
  }

  unit({ kind, data, last, trailers }: Unit): Answer {
    const scanner =
      kind === "bytes" ? (this.#body ??= this.#config.newScanner(this.#counts)) : this.#config.newScanner(this.#counts);
    const settled = scanner.push(data, last || kind !== "bytes" || this.#frames?.endsMessage(data) === true);
    const edits = this.#maskHeaders(trailers);
    const findings = this.#takeFindings();

    if (this.#mode === "report") return { action: "allow", findings };
    if (findings && this.#mode === "deny") return denial(findings);
    return {
      action: "allow",
      data: settled === data ? undefined : settled,
      changed: scanner.masked,
      holding: scanner.holding,
      trailers: edits,
      findings,
    };
  }

  #maskTarget(): { path: string; query: string | undefined } | undefined {
    const head = this.#head;
    const path = this.#maskEncoded(head.path);
    const query = head.query && this.#maskEncoded(head.query);
    return path === head.path && query === head.query ? undefined : { path, query };
  }

  /** Any character of a URL may be percent-encoded, and brackets may not stand in one. */
  #maskEncoded(text: string): string {
    const masked = this.#mask(text);
    const decoded = percentDecode(masked);
    const hidden = decoded === masked ? decoded : this.#mask(decoded);
    if (masked === text && hidden === decoded) return text;

    let at = 0;
    return masked
      .replace(/%[\da-f]{2}|[^]/gi, (original) => (hidden[at] === decoded[at++] ? original : hidden.charAt(at - 1)))
      .replaceAll(LABEL, "*REDACTED*");
  }

  #maskHeaders(headers: HeaderList): HeaderEdit[] | undefined {
    if (headers.size === 0) return undefined;
    // Nearly every head is clean, and one scan can say so.
    const probe = this.#config.newScanner(new Map());
    const lines = [...headers.raw, ...headers.raw.flatMap((text) => decodeBasic(text) ?? [])];
    probe.push(Buffer.from(lines.join("\n"), "latin1"), true);
    if (!probe.masked) return undefined;

    return [...new Set(headers.names)].flatMap((name): HeaderEdit[] => {
      const written = headers.raw[2 * headers.names.indexOf(name)] as string;
      if (this.#mask(written) !== written) return [{ action: "remove", name }];
      const values = headers.all(name);
      const masked = values.map((value) => this.#maskValue(value));
      if (masked.every((value, line) => value === values[line])) return [];
      return masked.map((value, line) => ({ action: line === 0 ? "overwrite" : "append", name, value }));
    });
  }

  #maskValue(value: string): string {
    const basic = decodeBasic(value);
    const hidden = basic && this.#mask(basic);
    return hidden && hidden !== basic ? `Basic ${Buffer.from(hidden, "latin1").toString("base64")}` : this.#mask(value);
  }

  #mask(text: string): string {
    const scanner = this.#config.newScanner(this.#counts);
    const masked = scanner.push(Buffer.from(text, "latin1"), true);
    return scanner.masked ? masked.toString("latin1") : text;
  }

  #takeFindings(): Finding[] | undefined {
    if (this.#counts.size === 0) return undefined;
    const findings = [...this.#counts].map(([name, count]): Finding => {
      return { type: `secret.${name}`, label: `${name} secret`, count, severity: "high", confidence: "high" };
    });
    this.#counts.clear();
    return findings;
  }
}

function denial(findings: readonly Finding[]): Denial {
  return { action: "deny", reasonCode: "secret_detected", findings };
}
