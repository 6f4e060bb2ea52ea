// This thread loads no package: each would add to its start-up time and stay in memory after it.
import { parentPort, workerData, type MessagePort } from "node:worker_threads";
import { errorCode } from "../state/atomic.ts";
import { Executables } from "./executables.ts";
import type { Answer, Executable, Finding, Question, WorkerData } from "./messages.ts";
import { scan, type Miss, type Owner } from "./scan.ts";

const LOOKS = 3;
const RETRY_AFTER_MS = 20;
const LONGEST_REST_MS = 40;

/** Answers questions in batches, since a look at /proc costs the same for one connection as for a hundred. */
function serve(port: MessagePort, { scope, hashed }: WorkerData): void {
  const executables = new Executables(hashed);
  let waiting: { question: Question; look: number }[] = [];
  let restUntil = 0;

  function enqueue(question: Question, look: number): void {
    if (waiting.push({ question, look }) > 1) return;
    const rest = restUntil - performance.now();
    if (rest > 0) setTimeout(answerWaiting, rest);
    else setImmediate(answerWaiting);
  }

  function answerWaiting(): void {
    const batch = waiting;
    waiting = [];
    const started = performance.now();
    const resultFor = guarded(() =>
      scan(
        batch.map(({ question }) => question),
        scope,
        executables,
      ),
    );
    for (const { question, look } of batch) {
      const result = typeof resultFor === "function" ? guarded(() => resultFor(question)) : resultFor;
      if (result.kind === "miss" && result.worthRetrying && look < LOOKS) {
        setTimeout(enqueue, RETRY_AFTER_MS, question, look + 1);
      } else {
        void findingOf(result).then((finding) => port.postMessage({ id: question.id, finding } satisfies Answer));
      }
    }
    // In a rush, looking without pause would take a whole core. A lone client is never made to wait.
    const ended = performance.now();
    restUntil = batch.length > 1 ? ended + Math.min(2 * (ended - started), LONGEST_REST_MS) : 0;
  }

  port.on("message", (question: Question) => enqueue(question, 1));
}

function guarded<T>(look: () => T): T | Miss {
  try {
    return look();
  } catch (error) {
    return { kind: "miss", reason: `/proc could not be read (${errorCode(error)})`, worthRetrying: true };
  }
}

async function findingOf(result: Owner | Miss): Promise<Finding> {
  if (result.kind === "miss") return { kind: "unknown", reason: result.reason };
  const hashed: Executable[] = [];
  for (const file of [result.executable, ...result.ancestors]) {
    const digest = await file.digest;
    if (digest === undefined) return { kind: "unknown", reason: `${file.path} could not be read` };
    hashed.push({ ...file, digest });
  }
  return { kind: "owner", pid: result.pid, executable: hashed[0] as Executable, ancestors: hashed.slice(1) };
}

// Descriptors vanish all through a search, and nobody reads the stacks of those errors.
Error.stackTraceLimit = 0;
serve(parentPort as MessagePort, workerData as WorkerData);
