import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import { expect, test } from "vitest";
import { requestToken } from "../../src/credentials/token-request.ts";
import { dial } from "../support/client.ts";
import { listen } from "../support/origin.ts";

test.each([
  ["closes", "close", (socket: Socket) => socket.end()],
  ["speaks", "readable", (socket: Socket) => socket.write("HTTP/1.1 503 Busy\r\nContent-Length: 0\r\n\r\n")],
])("a token endpoint that %s before it is asked fails the request", async (_, event, greet) => {
  const { port } = await listen(createServer(greet));
  const connect = async () => {
    const socket = await dial(port);
    await once(socket, event);
    return socket;
  };
  await expect(requestToken(new URL(`http://127.0.0.1:${port}/`), {}, connect, 1000)).rejects.toThrow(
    "it broke off before it was asked",
  );
});
