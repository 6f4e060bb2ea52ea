import { Body } from "../http/body.ts";
import type { Inflow } from "../http/inflow.ts";
import type { Limits } from "../http/limits.ts";
import { Refused } from "../http/refusal.ts";
import { checkTrailers } from "./head.ts";

/**
 * A client's body as the pipeline gets it. `invite` answers `Expect: 100-continue`, and is called at the first read,
 * so that a client whose request is refused never has to send its body.
 */
export function requestBody(
  inflow: Inflow,
  length: number | undefined,
  limits: Limits,
  invite: (() => void) | undefined,
): Body {
  return new Body(
    {
      read() {
        invite?.();
        invite = undefined;
        return inflow.read();
      },
      trailers() {
        const trailers = inflow.trailers();
        const problem = trailers.size > 0 && checkTrailers(trailers, limits);
        if (problem) throw new Refused(problem);
        return trailers;
      },
      cancel: () => inflow.cancel(),
    },
    length,
  );
}
