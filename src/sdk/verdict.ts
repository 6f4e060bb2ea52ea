import * as z from "zod";
import { REASON_CODE } from "../middleware/engine/run.ts";
import type { Answer, Denial, HeaderEdit, Report } from "../middleware/stage.ts";
import type { ChunkHandler } from "./handlers.ts";
import { toBytes } from "./text.ts";

/** The chain has no use for metadata, so only a served middleware passes it on. */
export interface KitReport extends Report {
  readonly metadata?: Readonly<Record<string, string>> | undefined;
}

const reasonCode = z.string().regex(REASON_CODE);
const level = z.enum(["low", "medium", "high"]);
const short = z.string().max(256);

const finding = z
  .strictObject({
    type: short,
    label: short.optional(),
    count: z.uint32().default(1),
    severity: level.default("medium"),
    confidence: level.optional(),
  })
  .transform((given) => ({ ...given, label: given.label ?? given.type }));

// Strict, because a misspelt `deny` must not let traffic through.
const verdict = z.strictObject({
  deny: z.union([z.boolean(), reasonCode]).optional(),
  replace: z
    .union([z.string(), z.instanceof(Uint8Array)])
    .transform((data) => Buffer.from(data))
    .optional(),
  findings: z.array(finding).max(32).optional(),
  metadata: z
    .record(z.string(), z.string())
    .refine((map) => Object.keys(map).length <= 64 && Buffer.byteLength(Object.entries(map).flat().join("")) <= 32_768)
    .optional(),
});

const httpVerdict = verdict
  .extend({
    headers: z
      .record(z.string(), z.union([z.string(), z.array(z.string()), z.null()]))
      .transform(toEdits)
      .optional(),
    stream: z.custom<ChunkHandler>((value) => typeof value === "function").optional(),
  })
  .refine(({ replace, stream }) => !(replace && stream), "a verdict cannot have both replace and stream");

export type Checked = z.output<typeof httpVerdict>;

/** Runs a handler and checks what it returns. */
export async function decide(
  of: "message" | "piece",
  handler: () => unknown,
  onError: (error: unknown) => void,
): Promise<Checked> {
  let returned: unknown;
  try {
    returned = await handler();
    if (returned === undefined) return {};
    const { data, error } = (of === "message" ? httpVerdict : verdict).safeParse(returned);
    if (error) throw new TypeError(`a handler returned an invalid verdict:\n${z.prettifyError(error)}`);
    return data;
  } catch (error) {
    if (!(error instanceof Abandoned)) onError(error);
    // As a failure it would pass under fail_open.
    if (returned instanceof Object && "deny" in returned && returned.deny !== false && returned.deny !== undefined)
      return { deny: true };
    throw error;
  }
}

/** Wakes a handler that waits for a body which will never come. */
export class Abandoned extends Error {
  constructor() {
    super("the exchange ended before its body arrived");
  }
}

export function denialOf({ deny, findings, metadata }: Checked): Denial & KitReport {
  return { action: "deny", reasonCode: typeof deny === "string" ? deny : undefined, findings, metadata };
}

export function answerOf(checked: Checked): Answer & KitReport {
  const { replace, headers, findings, metadata } = checked;
  return checked.deny ? denialOf(checked) : { action: "allow", data: replace, headers, findings, metadata };
}

function toEdits(headers: Record<string, string | string[] | null>): HeaderEdit[] {
  return Object.entries(headers).flatMap(([name, given]): HeaderEdit[] => {
    const values = given === null ? [] : [given].flat();
    if (values.length === 0) return [{ action: "remove", name }];
    return values.map((value, line) => ({ action: line === 0 ? "overwrite" : "append", name, value: toBytes(value) }));
  });
}
