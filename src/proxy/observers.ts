import type { Notice, Notify } from "../http/notice.ts";
import type { Note, Trace, TraceObserver } from "../http/trace.ts";

/** Passes traces and notices on to everyone who watches the proxy. */
export class Observers implements TraceObserver {
  readonly #observers: TraceObserver[] = [];
  readonly #notified: Notify[] = [];

  add(observer: TraceObserver | undefined, notify: Notify | undefined): void {
    if (observer) this.#observers.push(observer);
    if (notify) this.#notified.push(notify);
  }

  decided(trace: Trace): void {
    for (const observer of this.#observers) observer.decided(trace);
  }

  noted(trace: Trace, note: Note): void {
    for (const observer of this.#observers) observer.noted(trace, note);
  }

  ended(trace: Trace): void {
    for (const observer of this.#observers) observer.ended(trace);
  }

  readonly notify: Notify = (notice) => {
    for (const notify of this.#notified) notify(notice);
  };
}

/** The line for the operator's terminal, for the notices that call for one. */
export function diagnosticFor(notice: Notice): string | undefined {
  if (notice.kind === "warning") return `warning: ${notice.message}`;
  if (notice.kind === "service" && !notice.up) return `warning: the middleware service ${notice.name} is down`;
  if (notice.kind === "credential" && notice.state === "unavailable") {
    return `warning: provider ${notice.provider} has no usable secret${notice.detail ? `: ${notice.detail}` : ""}`;
  }
  return undefined;
}

/** Where a bug struck. The error's message is left out, since it could quote a header that holds a secret. */
export function describeFault(error: unknown): string[] {
  if (!(error instanceof Error)) return ["internal error"];
  const frames = (error.stack ?? "").slice(String(error).length).split("\n");
  const { code = "" } = error as NodeJS.ErrnoException;
  return [`internal error: ${error.name} ${code}`, ...frames.filter((line) => /^\s+at /.test(line))];
}
