import { cpus } from "node:os";
import { resolve } from "node:path";
import { Command, InvalidArgumentError } from "commander";

interface Named {
  readonly name: string;
}

/** What `benchCommand` parses. */
export interface CommonOptions {
  nodeFlags: string[];
  profile?: string;
}

export function positive(text: string): number {
  if (!(Number(text) > 0)) throw new InvalidArgumentError("Expected a number above 0.");
  return Number(text);
}

/** A parser for a list of names, which picks those items. */
export function picking<Item extends Named>(items: readonly Item[]): (text: string) => Item[] {
  return (text) => {
    const names = text.split(",");
    const unknown = names.find((name) => !items.some((item) => item.name === name));
    if (unknown !== undefined) throw new InvalidArgumentError(`Choose from ${namesOf(items)}.`);
    return items.filter((item) => names.includes(item.name));
  };
}

export function namesOf(items: readonly Named[]): string {
  return items.map((item) => item.name).join(", ");
}

/** A command with the options that both benchmarks take. */
export function benchCommand(description: string): Command {
  const path = (text: string) => resolve(text);
  return new Command()
    .description(description)
    .option("--node-flags <flags>", "for Sallyport and the bare relay", (text) => text.split(" "), [])
    .option("--profile <dir>", "write Sallyport's CPU profiles here, which slows it", path);
}

export function describeMachine(): string {
  return `Node ${process.version}, ${cpus()[0]?.model}`;
}
