import { execFileSync, spawn } from "node:child_process";
import type { IncomingMessage, ServerResponse } from "node:http";
import { join } from "node:path";
import { tempDir } from "./files.ts";

/** Keeps git away from the settings of whoever runs the tests, and from their terminal. */
export const GIT_ENV = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_TERMINAL_PROMPT: "0",
  GIT_AUTHOR_NAME: "test",
  GIT_AUTHOR_EMAIL: "test@git.example",
  GIT_COMMITTER_NAME: "test",
  GIT_COMMITTER_EMAIL: "test@git.example",
};

export interface GitServer {
  /** Give this to an HTTP or HTTPS server. The repository is then at `/<name>`. */
  handler: (request: IncomingMessage, response: ServerResponse) => void;
  /** Runs git in the served repository, and gives its trimmed output. */
  git: (...args: string[]) => string;
}

/**
 * Serves one repository, whose `main` holds `files`, over git's smart HTTP protocol.
 * With `password`, every request needs it as Basic credentials.
 */
export function gitServer(
  options: { name?: string; files?: Record<string, string>; password?: string } = {},
): GitServer {
  const { name = "acme/shop.git", files = { "README.md": "hello\n" }, password } = options;
  const env = { PATH: process.env.PATH, ...GIT_ENV };
  const run = (cwd: string, ...args: string[]) => execFileSync("git", args, { cwd, env, encoding: "utf8" }).trim();

  const root = tempDir();
  const work = tempDir(files);
  run(work, "init", "--quiet", "--initial-branch=main");
  run(work, "add", ".");
  run(work, "commit", "--quiet", "--message=First");
  run(work, "clone", "--quiet", "--bare", ".", join(root, name));

  function handler(request: IncomingMessage, response: ServerResponse) {
    const basic = Buffer.from(request.headers.authorization?.replace(/^Basic /, "") ?? "", "base64").toString();
    if (password !== undefined && basic.slice(basic.indexOf(":") + 1) !== password) {
      request.resume();
      response.writeHead(401, { "www-authenticate": 'Basic realm="git"' }).end();
      return;
    }
    const [path, query] = (request.url ?? "").split("?");
    const backend = spawn("git", ["http-backend"], {
      stdio: ["pipe", "pipe", "ignore"],
      env: {
        ...env,
        GIT_PROJECT_ROOT: root,
        GIT_HTTP_EXPORT_ALL: "1",
        // The backend accepts a push only from a named user.
        REMOTE_USER: "test",
        REQUEST_METHOD: request.method,
        PATH_INFO: path,
        QUERY_STRING: query,
        CONTENT_TYPE: request.headers["content-type"],
        HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
        HTTP_GIT_PROTOCOL: request.headers["git-protocol"] as string | undefined,
      },
    });
    request.pipe(backend.stdin).on("error", () => {});

    let output = Buffer.alloc(0);
    backend.stdout.on("data", function readHead(chunk: Buffer) {
      output = Buffer.concat([output, chunk]);
      const end = output.indexOf("\r\n\r\n");
      if (end === -1) return;
      const lines = output.toString("latin1", 0, end).split("\r\n");
      const { Status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")));
      response.writeHead(Number.parseInt(Status), headers).write(output.subarray(end + 4));
      backend.stdout.off("data", readHead).pipe(response);
    });
  }

  return { handler, git: (...args) => run(join(root, name), ...args) };
}
