import { isatty } from "node:tty";

const MOST_HELD = 50;

/** The proxy's own messages. While the command has the terminal they wait, since they would tear its screen. */
export class Diagnostics {
  #held: Set<string> | undefined;
  #dropped = 0;

  constructor() {
    // Node makes a pipe non-blocking when it first touches it. Starting the command undoes that, so it must come later.
    for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  }

  readonly log = (line: string): void => {
    if (!this.#held) process.stderr.write(`${line}\n`);
    else if (this.#held.size < MOST_HELD) this.#held.add(line);
    else if (!this.#held.has(line)) this.#dropped++;
  };

  hold(): void {
    if (isatty(2)) this.#held = new Set();
  }

  release(): void {
    const held = this.#held ?? [];
    this.#held = undefined;
    for (const line of held) this.log(line);
    if (this.#dropped > 0) this.log(`sallyport: ${this.#dropped} more messages were left out`);
  }
}
