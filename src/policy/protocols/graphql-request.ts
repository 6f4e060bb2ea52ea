import type { RequestHead } from "../../http/message.ts";
import { foldCase, itemsOf, objectWith, parseJson } from "./json.ts";
import { parseQuery } from "./query.ts";
import { Unreadable } from "./unreadable.ts";

/** What a client asks to run: a document, or one that the server has stored. */
export type Envelope =
  { readonly document: string; readonly operationName: string | undefined } | { readonly id: string };

const ID_KEYS = ["id", "documentId", "queryId"];
const KEYS = ["query", "operationName", "extensions", ...ID_KEYS];

/** Servers differ in whether the URL or the body wins, so a request may speak through only one of them. */
export function envelopesOf({ method, target, headers }: RequestHead, body: Buffer): Envelope[] {
  if (method === "GET") {
    if (body.length > 0) throw new Unreadable("a GET has a body");
    return [envelopeOf(parametersOf(target.query))];
  }
  if (method !== "POST") throw new Unreadable("only GET and POST carry GraphQL");
  const mayBeForm = headers.all("content-type").some((type) => /urlencoded/i.test(type));
  if (mayBeForm && namesOperation(body.toString())) throw new Unreadable("the body is a form with GraphQL parameters");
  const envelopes = itemsOf(parseJson(body)).map(envelopeOf);
  const parameters = (target.query ?? "").split("&").filter((pair) => !repeatsName(pair, envelopes));
  if (namesOperation(parameters.join("&"))) throw new Unreadable("a POST also has GraphQL parameters in its URL");
  return envelopes;
}

/** Clients copy the operation's name into the URL for the sake of logs, and then it does not matter which wins. */
function repeatsName(pair: string, envelopes: readonly Envelope[]): boolean {
  const name = /^operationName=(\w+)$/.exec(pair)?.[1];
  return name !== undefined && envelopes.every((envelope) => "document" in envelope && envelope.operationName === name);
}

/** Whether a query string or form has a GraphQL parameter, to a server that also splits at `;` or reads `query[]`. */
function namesOperation(form: string): boolean {
  const keys = new URLSearchParams(form.replaceAll(";", "&")).keys();
  return [...keys].some((key) => KEYS.some((name) => foldCase(name) === foldCase(key.split("[", 1)[0]?.trim() ?? "")));
}

function parametersOf(text = ""): Record<string, unknown> {
  const query = parseQuery(text);
  if (!query) throw new Unreadable("the URL's query is malformed");
  const others = text
    .split("&")
    .map((pair) => (KEYS.some((key) => pair.startsWith(`${key}=`)) ? pair.replace(/^[^;]*/, "") : pair));
  if (namesOperation(others.join("&")) || KEYS.some((key) => (query.get(key)?.length ?? 0) > 1)) {
    throw new Unreadable("a GraphQL parameter is repeated or oddly spelt");
  }
  const parameters = Object.fromEntries(KEYS.map((key) => [key, query.get(key)?.[0]]));
  const { extensions } = parameters;
  return { ...parameters, extensions: extensions ? parseJson(Buffer.from(extensions)) : undefined };
}

export function envelopeOf(value: unknown): Envelope {
  const members = objectWith(value, KEYS, "the request");
  const document = textOf(members, "query");
  if (document !== undefined) return { document, operationName: textOf(members, "operationName") };

  const { persistedQuery } = objectWith(members.extensions ?? {}, ["persistedQuery"], '"extensions"');
  const hash = textOf(objectWith(persistedQuery ?? {}, ["sha256Hash"], '"persistedQuery"'), "sha256Hash");
  const [id, ...others] = new Set(
    [hash, ...ID_KEYS.map((key) => textOf(members, key))].filter((text) => text !== undefined),
  );
  if (id === undefined) throw new Unreadable("it has neither a document nor a persisted query's id");
  if (others.length > 0) throw new Unreadable("it names more than one persisted query");
  return { id };
}

function textOf(members: Record<string, unknown>, key: string): string | undefined {
  const value = members[key] ?? "";
  if (typeof value !== "string") throw new Unreadable(`"${key}" is not a string`);
  return value || undefined;
}
