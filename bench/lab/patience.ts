const PATIENCE_MS = 180_000;

/** Fails a step that a proxy never answers, so that the rest of the run goes on. */
export function unlessStalled<T>(step: Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout;
  const stalled = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error(`no result in ${PATIENCE_MS / 1000} s`)), PATIENCE_MS);
  });
  return Promise.race([step, stalled]).finally(() => clearTimeout(timer));
}
