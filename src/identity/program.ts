import { closeSync, existsSync, openSync, readSync, realpathSync } from "node:fs";
import { basename, delimiter, join, resolve } from "node:path";

/** Linux reads this much of a `#!` line, and follows this many interpreters. */
const SHEBANG_BYTES = 256;
const MOST_INTERPRETERS = 4;

/**
 * The path under which a command would be identified: found on `searchPath`, with links followed and a script replaced
 * by its interpreter. A path that does not exist here is taken as it is, since it may exist in the sandbox.
 */
export function executableOf(command: string, searchPath: string): string {
  let file = locate(command, searchPath);
  if (file === undefined) throw new Error(`${command} is not on PATH; give its full path`);
  for (let depth = 0; depth < MOST_INTERPRETERS; depth++) {
    const interpreter = interpreterOf(file);
    const next: string | undefined = interpreter && locate(interpreter, searchPath);
    if (!next) break;
    file = next;
  }
  return file;
}

function locate(command: string, searchPath: string): string | undefined {
  const file = command.includes("/")
    ? resolve(command)
    : searchPath
        .split(delimiter)
        .map((folder) => join(folder, command))
        .find(existsSync);
  return file !== undefined && existsSync(file) ? realpathSync(file) : file;
}

function interpreterOf(file: string): string | undefined {
  const start = Buffer.alloc(SHEBANG_BYTES);
  try {
    const fd = openSync(file, "r");
    readSync(fd, start);
    closeSync(fd);
  } catch {
    return undefined;
  }
  const [program, ...words] = /^#!\s*([^\r\n\0]+)/.exec(start.toString())?.[1]?.split(/\s+/) ?? [];
  return program && basename(program) === "env" ? words.find((word) => !/^-|=/.test(word)) : program;
}
