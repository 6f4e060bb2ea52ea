import { setTimeout as delay } from "node:timers/promises";
import { onTestFinished, vi } from "vitest";
import { SWEEP_MS } from "../../src/listener/watchdog.ts";

/** Stops the clock that sweeps read. The result moves it on, between two sweeps. */
export function stopClock(sweepMs = SWEEP_MS) {
  let now = Date.now();
  const clock = vi.spyOn(Date, "now").mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  return async (milliseconds: number) => {
    await delay(sweepMs + 10);
    now += milliseconds;
    await delay(sweepMs + 10);
  };
}
