import type { ZodError } from "zod";

/** What is wrong with an entry's `config`, on one line. It names keys and never quotes a value, which may be secret. */
export function describeIssues(error: ZodError): string {
  return error.issues.map(({ path, message }) => [...path.map(String), message].join(": ")).join("; ");
}
