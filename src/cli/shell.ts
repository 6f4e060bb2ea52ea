import { existsSync, realpathSync } from "node:fs";
import { delimiter, join } from "node:path";

/** One word for a POSIX shell. */
export function shellQuote(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** This command as the user can type it in another terminal, whether or not it is installed. */
export function ownCommand(): string {
  const script = realpathSync(process.argv[1] ?? ".");
  const installed = (process.env["PATH"] ?? "")
    .split(delimiter)
    // npm adds these for the length of one script.
    .filter((folder) => !folder.includes("node_modules"))
    .map((folder) => join(folder, "sallyport"))
    .some((file) => existsSync(file) && realpathSync(file) === script);
  return installed ? "sallyport" : `node ${shellQuote(script)}`;
}
