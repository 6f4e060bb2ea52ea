import type { RequestHead } from "../../http/message.ts";
import { isMap, valueAt } from "../../source/document.ts";
import { changeSetting, type Hearing } from "../hearing.ts";
import { comment } from "../hints.ts";
import type { Verdict } from "../policy.ts";
import { TOOLS_CALL } from "../rules.ts";
import { type EndpointSpec, MCP_REVISIONS, type McpRevision } from "../schema.ts";
import { type Call, judgeBody, readMessages } from "./json-rpc.ts";
import { DEFAULT_REVISIONS, MCP_METHODS, STATELESS_REVISION, STRICT_TOOL_NAME } from "./mcp-methods.ts";
import { Unreadable } from "./unreadable.ts";

const VERSION_HEADER = "mcp-protocol-version";
/** The revision that had no version header, and the only one with batches. */
const FIRST_REVISION = "2025-03-26";
const MAX_BATCH = 64;
/** The parameter that the `Mcp-Name` header repeats. */
const NAMED_BY: ReadonlyMap<string, string> = new Map([
  [TOOLS_CALL, "name"],
  ["prompts/get", "name"],
  ["resources/read", "uri"],
]);

const INVALID = { status: 400, error: "invalid_mcp_request" };
const INVALID_METADATA = { status: 400, error: "invalid_mcp_request_metadata" };
const WRONG_METHOD = { status: 405, error: "mcp_http_method_not_allowed", hint: comment("Send MCP messages by POST.") };

export function judgeMcp(hearing: Hearing): Verdict {
  return judgeBody(hearing, "MCP request", (bytes) => readCalls(hearing, bytes));
}

function readCalls(hearing: Hearing, bytes: Buffer): Call[] {
  const { request } = hearing;
  const revision = revisionOf(request);
  if (request.method !== "POST") {
    checkRevision(hearing, revision, false);
    checkListening(request, revision, bytes);
    return [];
  }

  const { calls, responses, isBatch } = readMessages(bytes);
  checkRevision(hearing, revision, !isBatch && calls[0]?.method === "initialize");
  if (isBatch && (revision !== FIRST_REVISION || calls.length + responses > MAX_BATCH)) {
    throw new Unreadable(`only revision ${FIRST_REVISION} has batches, of at most ${MAX_BATCH} messages`, INVALID);
  }
  if (responses > 0 && revision === STATELESS_REVISION) {
    throw new Unreadable(`a client sends no responses in revision ${revision}`, INVALID);
  }
  for (const call of calls) {
    checkCall(hearing, call, revision);
    if (revision === STATELESS_REVISION) checkMetadata(request, call);
  }
  return calls;
}

function revisionOf({ headers, connection }: RequestHead): McpRevision {
  const [value = FIRST_REVISION, ...others] = headers.all(VERSION_HEADER);
  if (value === "" || others.length > 0 || connection.includes(VERSION_HEADER)) {
    const reply = { status: 400, error: "invalid_mcp_protocol_version_header" };
    throw new Unreadable("MCP-Protocol-Version is empty, repeated or named in Connection", reply);
  }
  const revision = MCP_REVISIONS.find((known) => known === value);
  if (revision) return revision;
  const hint = comment(`Use one of the revisions ${MCP_REVISIONS.join(", ")}.`);
  throw new Unreadable("its revision is not known", { status: 400, error: "unsupported_mcp_protocol_version", hint });
}

/** `initialize` comes before a revision has been agreed. */
function checkRevision(hearing: Hearing, revision: McpRevision, initializes: boolean): void {
  const allowed = hearing.endpoint.spec.mcp?.versions ?? DEFAULT_REVISIONS;
  if (allowed.includes(revision)) return;
  if (initializes && revision !== STATELESS_REVISION && allowed.some((other) => other !== STATELESS_REVISION)) return;

  const hint = changeOptions(hearing, { versions: [...allowed, revision] });
  const stated = hearing.request.headers.has(VERSION_HEADER)
    ? ""
    : ", which a request without MCP-Protocol-Version has,";
  throw new Unreadable(`revision ${revision}${stated} is not in mcp.versions`, {
    error: "mcp_protocol_version_not_allowed",
    hint,
  });
}

/** Apart from a POST, a client may only open the stream on which the server speaks. */
function checkListening({ method, headers }: RequestHead, revision: McpRevision, bytes: Buffer): void {
  // Clients take a 405 to DELETE as "this server does not end sessions", and carry on.
  if (revision === STATELESS_REVISION || method === "DELETE")
    throw new Unreadable(`${method} is not allowed`, WRONG_METHOD);
  const wantsEvents = headers.items("accept").some((type) => /^text\/event-stream\s*(?:;|$)/.test(type));
  if (method !== "GET" || bytes.length > 0 || !wantsEvents) {
    throw new Unreadable("it is neither a POST nor a GET for an event stream");
  }
}

function checkCall(hearing: Hearing, { method, params, tool }: Call, revision: McpRevision): void {
  const known = MCP_METHODS.get(method);
  if (!known) return;
  if (!known.revisions.includes(revision)) {
    throw new Unreadable(`a client does not send ${method} in revision ${revision}`, INVALID);
  }
  if (!known.params.safeParse(params).success) throw new Unreadable(`${method} has ill-typed parameters`, INVALID);
  if (tool !== undefined && hearing.endpoint.spec.mcp?.strict_tool_names !== false && !STRICT_TOOL_NAME.test(tool)) {
    const hint = changeOptions(hearing, { strict_tool_names: false });
    throw new Unreadable("the tool's name has characters that mcp.strict_tool_names forbids", { hint });
  }
}

/** A server may route by these headers, so they must say what the body says. */
function checkMetadata({ headers }: RequestHead, { method, params }: Call): void {
  const meta = (name: string): unknown => valueAt(params, ["_meta", `io.modelcontextprotocol/${name}`]);
  if (meta("protocolVersion") !== STATELESS_REVISION || !isMap(meta("clientCapabilities"))) {
    throw new Unreadable("params._meta lacks the revision or the client's capabilities", INVALID_METADATA);
  }
  const [methodHeader, ...moreMethods] = headers.all("mcp-method");
  if (methodHeader !== method || moreMethods.length > 0)
    throw new Unreadable("Mcp-Method is not the method", INVALID_METADATA);

  const key = NAMED_BY.get(method);
  if (key === undefined) return;
  const [name, ...moreNames] = headers.all("mcp-name");
  const expected = String(valueAt(params, [key]));
  const encoded = `=?base64?${Buffer.from(expected).toString("base64")}?=`;
  const agrees = name?.startsWith("=?base64?") ? name === encoded : name === expected;
  if (!agrees || moreNames.length > 0) throw new Unreadable(`Mcp-Name is not params.${key}`, INVALID_METADATA);
}

function changeOptions(hearing: Hearing, options: EndpointSpec["mcp"]): string {
  return changeSetting(hearing, ({ spec }) => ({ mcp: { ...(spec.mcp ?? spec.json_rpc), ...options } }));
}
