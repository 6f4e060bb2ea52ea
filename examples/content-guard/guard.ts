// Redacts or denies the configured terms in requests, responses and WebSocket messages.
import { unescape } from "node:querystring";
import { defineMiddleware, type HttpMessage, type HttpVerdict, type Verdict } from "sallyport/middleware";
import { z } from "zod";
import { TermFilter } from "./term-filter.ts";

const settings = z
  .strictObject({
    terms: z.array(z.string().min(1)).min(1),
    mode: z.enum(["redact", "deny"]).default("redact"),
    replacement: z.string().optional(),
  })
  .refine(({ mode, replacement }) => mode === "redact" || replacement === undefined, "deny mode takes no replacement");

type Config = z.output<typeof settings>;

export const guard = defineMiddleware({
  name: "example/content-guard-service",
  version: "1.0.0",
  maxPayloadBytes: 256 * 1024,
  binary: true,
  config: (config) => settings.parse(config),

  request(request, config) {
    // A service cannot change the URL, so a term there is denied in either mode.
    const decoded = `${unescape(request.path)}?${unescape(request.query.replaceAll("+", " "))}`;
    const sent = `${request.path}?${request.query}`;
    const findings = [decoded, sent].map((text) => inspector(config)(Buffer.from(text), true).findings).find(Boolean);
    return findings ? { deny: "content_match", findings } : inspectBody(request, config);
  },
  response: inspectBody,
  clientMessage: (message, config) => inspector(config)(message.bytes(), true),
  serverMessage: (message, config) => inspector(config)(message.bytes(), true),
});

/** Whole where that is possible, since a denial is then a clean reply and none of the body has left. */
async function inspectBody(message: HttpMessage, config: Config): Promise<HttpVerdict> {
  const inspect = inspector(config);
  return message.canBuffer ? inspect(Buffer.from(await message.text()), true) : { stream: inspect };
}

/** Gives the verdict on each chunk of one body. */
function inspector({ terms, mode, replacement = "[REDACTED]" }: Config): (chunk: Buffer, last: boolean) => Verdict {
  const filter = new TermFilter(terms, replacement);
  return (chunk, last) => {
    const { output, matches } = filter.push(chunk, last);
    const replace = output.equals(chunk) ? undefined : output;
    if (matches.length === 0) return { replace };

    const count = matches.length;
    return {
      ...(mode === "deny" ? { deny: "content_match" } : { replace }),
      findings: [{ type: "content_guard.match", label: "configured content matched", count, confidence: "high" }],
      metadata: { match_count: `${count}`, matched_term_count: `${new Set(matches).size}`, mode },
    };
  };
}
