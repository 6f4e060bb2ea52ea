import { status } from "@grpc/grpc-js";
import { BodyUnavailable } from "../http-stage.ts";
import { NotText } from "../text.ts";

export class CallError extends Error {
  readonly code: status;

  constructor(code: status, message: string) {
    super(message);
    this.code = code;
  }
}

/** The text of a handler's own error could quote the traffic, so it stays in this process. */
export function statusOf(error: unknown): { code: status; details: string } {
  if (error instanceof CallError) return { code: error.code, details: error.message };
  if (error instanceof NotText) return { code: status.INVALID_ARGUMENT, details: error.message };
  if (error instanceof BodyUnavailable) return { code: status.FAILED_PRECONDITION, details: error.message };
  return { code: status.INTERNAL, details: "the handler failed" };
}
