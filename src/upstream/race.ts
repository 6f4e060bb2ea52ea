import type { Socket } from "node:net";

/** The head start of each address over the next (RFC 8305, section 5). */
const STAGGER_MS = 250;

/**
 * The first attempt to connect wins, and `signal` tells the others to stop. Node's own `autoSelectFamily` gives up on
 * an address when it tries the next, which fails on a slow link, and it cannot go through a parent proxy.
 */
export function race<T>(
  candidates: readonly T[],
  attempt: (candidate: T, signal: AbortSignal) => Promise<Socket>,
  signal: AbortSignal,
): Promise<Socket> {
  if (candidates.length === 1) return attempt(candidates[0] as T, signal);

  return new Promise((resolve, reject) => {
    const running = new Set<AbortController>();
    let next = 0;
    let timer: NodeJS.Timeout | undefined;
    const stop = (): void => {
      next = candidates.length;
      clearTimeout(timer);
      for (const loser of running) loser.abort();
    };
    const start = (): void => {
      clearTimeout(timer);
      if (next === candidates.length) return;
      const own = new AbortController();
      running.add(own);
      timer = setTimeout(start, STAGGER_MS);
      attempt(candidates[next++] as T, own.signal).then(
        (socket) => {
          running.delete(own);
          stop();
          resolve(socket);
        },
        (error: Error) => {
          running.delete(own);
          start();
          if (running.size === 0) reject(error);
        },
      );
    };
    signal.addEventListener("abort", stop);
    start();
  });
}
