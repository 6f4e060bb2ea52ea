import { isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { getSystemErrorMap } from "node:util";
import { ProblemsError } from "./problem.ts";

const MAX_MIB = 4;
export const MAX_BYTES = MAX_MIB * 1024 * 1024;
export const TOO_LARGE = `the file is larger than the limit of ${MAX_MIB} MiB`;

/** Reads a UTF-8 file of bounded size, without its byte-order mark. */
export async function readText(file: string): Promise<string> {
  const fail = (message: string): never => {
    throw new ProblemsError([{ severity: "error", message, file }]);
  };
  // `end` is inclusive, so one byte too many is read, however large or endless the file is.
  const bytes = await buffer(createReadStream(file, { end: MAX_BYTES })).catch((error: NodeJS.ErrnoException) =>
    fail(`cannot read the file: ${getSystemErrorMap().get(error.errno ?? 0)?.[1] ?? error.message}`),
  );
  if (bytes.length > MAX_BYTES) fail(TOO_LARGE);
  if (!isUtf8(bytes) || bytes.includes(0)) fail("the file is not UTF-8 text; save it with the UTF-8 encoding");
  return new TextDecoder().decode(bytes);
}
