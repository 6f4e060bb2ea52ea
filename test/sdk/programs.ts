import { spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";
import { WebSocketServer } from "ws";

/** Runs a server until the test ends, and gives the port that `announcement` finds in its output. */
export function startProgram(command: string, args: string[], announcement: RegExp): Promise<number> {
  const child = spawn(command, args, { env: { PATH: process.env.PATH }, stdio: ["ignore", "pipe", "pipe"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  let output = "";
  return new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (text) => {
        const port = announcement.exec((output += text))?.[1];
        if (port) resolve(Number(port));
      });
    }
    void once(child, "close").then(() => reject(new Error(`${command} did not start:\n${output}`)));
  });
}

/** Makes an origin accept WebSockets. It keeps what it is sent, and answers each message with `reply`. */
export function acceptWebSockets(origin, reply: (message: string) => string | Buffer): string[] {
  const received: string[] = [];
  new WebSocketServer({ server: origin.server }).on("connection", (socket) =>
    socket
      .on("error", () => {})
      .on("message", (data: Buffer) => {
        received.push(data.toString());
        socket.send(reply(data.toString()));
      }),
  );
  return received;
}

/** A policy's `network_middlewares`, with one entry for one host. */
export function using(middleware: string, host: string, config: object = {}) {
  return { network_middlewares: { stage: { middleware, config, endpoints: { include: [host] } } } };
}

export function registration(table: Record<string, unknown>): string {
  const keys = Object.entries({ timeout: "20s", ...table }).map(
    ([key, value]) => `${key} = ${JSON.stringify(value)}\n`,
  );
  return `[[openshell.supervisor.middleware]]\n${keys.join("")}`;
}
