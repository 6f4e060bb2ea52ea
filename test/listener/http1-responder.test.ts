import { createServer } from "node:http";
import { expect, test } from "vitest";
import { Body } from "../../src/http/body.ts";
import { HeaderList } from "../../src/http/headers.ts";
import type { Response } from "../../src/http/message.ts";
import type { Trace } from "../../src/http/trace.ts";
import type { Connection } from "../../src/listener/connection.ts";
import { Http1Responder } from "../../src/listener/http1-responder.ts";
import { TRUNCATED } from "../../src/upstream/failure.ts";
import { converse, dial } from "../support/client.ts";
import { listen } from "../support/origin.ts";

test("a response that is cut off in the turn of its first chunk still brings its head and that chunk", async () => {
  const server = createServer(({ socket }, outgoing) => {
    const connection = { socket, stream: socket, wait() {} } as unknown as Connection;
    const responder = new Http1Responder(connection, outgoing, { id: "1" } as Trace);
    const body = new Body({ read: () => null, trailers: () => HeaderList.empty, cancel() {} });
    const response = { status: 200, statusText: "OK", headers: HeaderList.empty, body } as Response;
    responder.respond(response).stream.write(Buffer.from("part"));
    responder.refuse(TRUNCATED);
  });
  const reply = await converse(await dial((await listen(server)).port), "GET / HTTP/1.1\r\nHost: a\r\n\r\n");
  expect(reply).toMatch(/^HTTP\/1.1 200 [^]*\r\n\r\n4\r\npart\r\n$/);
});
