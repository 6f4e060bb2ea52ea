// The console's routes: its files, which hold no data, and the one feed behind the token.
import { hash, timingSafeEqual } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import type { IncomingMessage } from "node:http";
import { extname } from "node:path";
import { isAddress } from "../http/authority.ts";
import type { Recorder } from "./recorder.ts";
import { json, type Reply } from "./reply.ts";
import { obstacles, type ProxyStatus } from "./status.ts";

const ASSETS = new URL("../../assets/console/", import.meta.url);
const TYPES = new Map([
  [".html", "text/html; charset=utf-8"],
  [".css", "text/css; charset=utf-8"],
  [".js", "text/javascript; charset=utf-8"],
  [".svg", "image/svg+xml"],
]);

export interface Visit {
  readonly request: IncomingMessage;
  /** Made from the `Host` header. */
  readonly url: URL;
  /** Canonical. */
  readonly host: string;
}

export type Route = (visit: Visit) => Reply | Promise<Reply>;

export interface ConsoleOptions {
  /** The name or address that the listener was given. */
  readonly host: string;
  readonly token: string;
  status(): ProxyStatus;
}

function digest(text: string): Buffer {
  return hash("sha256", text, "buffer");
}

export async function consoleRoutes(options: ConsoleOptions, recorder: Recorder): Promise<[string, Route][]> {
  const expected = digest(options.token);

  const feed: Route = ({ request, url }) => {
    const token = /^bearer (.+)$/i.exec(request.headers.authorization ?? "")?.[1];
    if (token === undefined || !timingSafeEqual(digest(token), expected)) {
      const detail = "open the console link that Sallyport printed when it started";
      return json(401, { error: "token_required", detail }, { "www-authenticate": "Bearer" });
    }
    const status = options.status();
    return json(200, { ...recorder.since(url.searchParams.get("after") ?? ""), status, obstacles: obstacles(status) });
  };

  // A web page can point a name of its own at this listener, but it cannot make an address or `localhost` its origin.
  const checkingHost =
    (route: Route): Route =>
    (visit) =>
      isAddress(visit.host) || visit.host === "localhost" || visit.host === options.host
        ? route(visit)
        : json(403, { error: "host_not_allowed", detail: "reach the console by IP address or as localhost" });

  const routes: [string, Route][] = [["/api/feed", checkingHost(feed)]];
  for (const name of await readdir(ASSETS)) {
    const type = TYPES.get(extname(name));
    if (type === undefined) continue;
    const file = async (): Promise<Reply> => ({ status: 200, type, body: await readFile(new URL(name, ASSETS)) });
    routes.push([name === "index.html" ? "/" : `/console/${name}`, checkingHost(file)]);
  }
  return routes;
}
