import type { Operation } from "../../http/trace.ts";
import { Service, type ServiceOptions } from "../../middleware/grpc/service.ts";
import type { Registration } from "../../middleware/registration.ts";
import { type Binding, StageFailure } from "../../middleware/stage.ts";
import { type Result, testMiddleware } from "../../sdk/harness.ts";
import { probesFor } from "./probes.ts";

/** One line of the report. `detail` can hold text from the service. */
export interface Step {
  readonly status: "ok" | "declined" | "broken";
  readonly name: string;
  readonly milliseconds: number;
  readonly detail: string;
}

export interface Subject {
  readonly registration: Registration;
  /** By the name to report each under. */
  readonly configs: ReadonlyMap<string, Readonly<Record<string, unknown>>>;
}

/** The statuses with which a service says that it does not handle something, as opposed to having crashed on it. */
const DECLINED = /^(?:INVALID_ARGUMENT|FAILED_PRECONDITION|OUT_OF_RANGE):/;

/** Drives a service with the proxy's own client and checks, so that it passes here exactly when it would in use. */
export async function* examine({ registration, configs }: Subject, options: ServiceOptions): AsyncGenerator<Step> {
  const [service, described] = await attempt("Describe", () => Service.connect(registration, options));
  if (!service) return yield described;
  try {
    const bindings = Object.entries(service.bindings) as [Operation, Binding][];
    const generation = service.dialect === "hooks" ? "HTTP hooks" : "generation 1";
    yield { ...described, detail: `${generation}; ${bindings.map(([operation]) => operation).join(", ")}` };

    for (const [label, config] of configs) {
      const [harness, validated] = await attempt(`ValidateConfig: ${label}`, () =>
        testMiddleware(service, config, options),
      );
      yield validated;
      if (!harness) continue;
      for (const [operation, binding] of bindings) {
        for (const probe of probesFor(operation, binding)) {
          const [result, step] = await attempt(`${operation}: ${probe.name}`, () => probe.run(harness));
          yield result ? { ...step, ...assess(result, probe.optional === true, binding) } : step;
        }
      }
    }
  } finally {
    await service.close();
  }
}

async function attempt<T>(name: string, action: () => Promise<T>): Promise<[T | undefined, Step]> {
  const start = performance.now();
  try {
    const value = await action();
    return [value, { status: "ok", name, milliseconds: performance.now() - start, detail: "" }];
  } catch (error) {
    const detail = error instanceof Error ? error.message : String(error);
    return [undefined, { status: "broken", name, milliseconds: performance.now() - start, detail }];
  }
}

function assess(
  { outcome, code, error }: Result,
  optional: boolean,
  binding: Binding,
): Pick<Step, "status" | "detail"> {
  if (outcome === "allow") return { status: "ok", detail: "" };
  if (outcome === "deny" && error instanceof Error)
    return { status: "broken", detail: `a denial with ${error.message}` };
  if (outcome === "deny") return { status: "ok", detail: code ? `denied: ${code}` : "denied" };
  const said = error instanceof StageFailure && typeof error.cause === "string" ? error.cause : undefined;
  if (optional && said && DECLINED.test(said)) return { status: "declined", detail: said };
  const why = code === "middleware_timeout" ? `no answer in time; the limit is ${binding.timeoutMs} ms` : said;
  return { status: "broken", detail: why ? `${code} (${why})` : String(code) };
}
