import * as z from "zod";
import { describeIssues } from "../../issues.ts";
import { FORMATS } from "./formats.ts";
import { detectPrivateKeys, PRIVATE_KEY } from "./private-keys.ts";
import { Scanner } from "./scanner.ts";
import { detectTerms } from "./terms.ts";
import { detectTokens } from "./tokens.ts";

const KINDS = [...new Set(FORMATS.map((format) => format.name)), PRIVATE_KEY];
const mode = z.enum(["redact", "deny", "report", "off"]);

const schema = z.strictObject({
  mode: mode.exclude(["off"]).default("redact"),
  inbound: mode.optional(),
  terms: z
    .array(
      z
        .string()
        .min(3)
        .max(256)
        .refine((term) => term.isWellFormed(), "must be valid Unicode"),
    )
    .max(1000)
    .default([]),
  ignore: z.array(z.enum(KINDS)).default([]),
});

export type Mode = z.output<typeof mode>;

export interface SecretsConfig {
  readonly outbound: Mode;
  readonly inbound: Mode;
  newScanner(counts: Map<string, number>): Scanner;
}

/** Throws an error that names each faulty key, and never quotes a term. */
export function readConfig(config: unknown): SecretsConfig {
  const { data, error } = schema.safeParse(config);
  if (error) throw new Error(describeIssues(error));

  const formats = FORMATS.filter((format) => !data.ignore.includes(format.name));
  const stateless = [
    ...(formats.length > 0 ? [detectTokens(formats)] : []),
    ...(data.terms.length > 0 ? [detectTerms(data.terms)] : []),
  ];
  const keys = !data.ignore.includes(PRIVATE_KEY);
  return {
    outbound: data.mode,
    inbound: data.inbound ?? data.mode,
    newScanner: (counts) => new Scanner(keys ? [...stateless, detectPrivateKeys()] : stateless, counts),
  };
}
