import { cpus } from "node:os";
import { resolve } from "node:path";
import { Command, InvalidArgumentError } from "commander";

export function positive(text) {
  if (!(Number(text) > 0)) throw new InvalidArgumentError("Expected a number above 0.");
  return Number(text);
}

/** A parser for a list of names, which picks those items. @param {{ name: string }[]} items */
export function picking(items) {
  return (text) => {
    const names = text.split(",");
    const unknown = names.find((name) => !items.some((item) => item.name === name));
    if (unknown !== undefined) throw new InvalidArgumentError(`Choose from ${namesOf(items)}.`);
    return items.filter((item) => names.includes(item.name));
  };
}

export function namesOf(items) {
  return items.map((item) => item.name).join(", ");
}

/** A command with the options that both benchmarks take. */
export function benchCommand(description) {
  const path = (text) => resolve(text);
  return new Command()
    .description(description)
    .option("--node-flags <flags>", "for Sallyport and the bare relay", (text) => text.split(" "), [])
    .option("--profile <dir>", "write Sallyport's CPU profiles here, which slows it", path);
}

export function describeMachine() {
  return `Node ${process.version}, ${cpus()[0].model}`;
}
