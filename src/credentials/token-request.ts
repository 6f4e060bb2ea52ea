import type { Socket } from "node:net";
import { DEFAULT_PORT, parseAuthority, type Authority, type Scheme } from "../http/authority.ts";
import { isMap } from "../source/document.ts";

/** Gives a connected socket, with TLS verified for `https`. */
export type Dial = (authority: Authority, scheme: Scheme) => Promise<Socket>;

const MAX_REPLY_BYTES = 256 * 1024;

/** Posts a form to a token endpoint, and follows no redirect. No error quotes the reply, which could hold a secret. */
export async function requestToken(
  url: URL,
  form: Record<string, string>,
  dial: Dial,
  timeoutMs: number,
): Promise<Record<string, unknown>> {
  const { Client } = await import("undici");
  const scheme = url.protocol === "https:" ? "https" : "http";
  const authority = parseAuthority(url.host, DEFAULT_PORT[scheme]);
  if (!authority) throw new Error(`${url.host} is not a valid host`);
  const socket = await dial(authority, scheme);
  const client = new Client(url.origin, {
    connect(_options, done) {
      // undici connects again if a socket dies before the request is out. Given the same one, it would never stop.
      queueMicrotask(() =>
        socket.destroyed ? done(new Error("it broke off before it was asked"), null) : done(null, socket),
      );
    },
    maxResponseSize: MAX_REPLY_BYTES,
  });
  try {
    const { statusCode, body } = await client.request({
      method: "POST",
      path: url.pathname + url.search,
      headers: {
        "content-type": "application/x-www-form-urlencoded",
        accept: "application/json",
        "user-agent": "sallyport",
      },
      body: new URLSearchParams(form).toString(),
      signal: AbortSignal.timeout(timeoutMs),
    });
    const reply: unknown = await body.json().catch(() => undefined);
    if (statusCode < 200 || statusCode > 299) throw new Error(`it answered with status ${statusCode}`);
    if (!isMap(reply)) throw new Error("its answer is not a JSON object");
    return reply;
  } finally {
    await client.destroy();
    socket.destroy();
  }
}
