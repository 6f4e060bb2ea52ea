import type { IncomingMessage, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { fakeToken } from "./harness.ts";

/** An OAuth2 token endpoint that rotates refresh tokens, and takes each of them only once. */
export function tokenServer() {
  const server = {
    refreshToken: fakeToken("rt_"),
    expiresIn: 3600 as unknown,
    forms: [] as Record<string, string>[],
    issued: [] as string[],
    reused: 0,
    /** Runs before the token is spent. It may answer the request itself. */
    intercept: undefined as ((response: ServerResponse) => unknown) | undefined,
    handler: async (request: IncomingMessage, response: ServerResponse) => {
      const form = Object.fromEntries(new URLSearchParams(await text(request)));
      server.forms.push(form);
      await server.intercept?.(response);
      if (response.writableEnded) return;
      const rotates = form.grant_type === "refresh_token";
      if (rotates && form.refresh_token !== server.refreshToken) {
        server.reused++;
        response.writeHead(400).end('{"error":"invalid_grant"}');
        return;
      }
      if (rotates) server.refreshToken = fakeToken("rt_");
      server.issued.push(fakeToken("at_"));
      const reply = { access_token: server.issued.at(-1), expires_in: server.expiresIn };
      response.end(JSON.stringify(rotates ? { ...reply, refresh_token: server.refreshToken } : reply));
    },
  };
  return server;
}
