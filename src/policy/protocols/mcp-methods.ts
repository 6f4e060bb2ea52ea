import * as z from "zod";
import { MCP_REVISIONS, type McpRevision } from "../schema.ts";

export const STATELESS_REVISION = "2026-07-28";
export const DEFAULT_REVISIONS: readonly McpRevision[] = ["2025-11-25"];
export const STRICT_TOOL_NAME = /^[\w.-]{1,128}$/;

interface McpMethod {
  /** The revisions in which a client may send it. */
  readonly revisions: readonly McpRevision[];
  readonly params: z.ZodType;
}

const ALL = MCP_REVISIONS;
const WITH_SESSIONS = MCP_REVISIONS.filter((revision) => revision !== STATELESS_REVISION);
const WITH_TASKS: readonly McpRevision[] = ["2025-11-25"];
const STATELESS: readonly McpRevision[] = [STATELESS_REVISION];

const text = z.string();
const map = z.object({});
const token = z.union([text, z.number()]);
const page = z.object({ cursor: text.nullish() }).optional();
const named = z.object({ name: text, arguments: map.nullish() });
const resource = z.object({ uri: text });
const task = z.object({ taskId: text });
const none = map.optional();

const CLIENT_METHODS: Record<string, [revisions: readonly McpRevision[], params: z.ZodType]> = {
  "tools/list": [ALL, page],
  "tools/call": [ALL, named],
  "resources/list": [ALL, page],
  "resources/templates/list": [ALL, page],
  "resources/read": [ALL, resource],
  "prompts/list": [ALL, page],
  "prompts/get": [ALL, named],
  "completion/complete": [ALL, z.object({ ref: map, argument: z.object({ name: text, value: text }) })],
  initialize: [WITH_SESSIONS, z.object({ protocolVersion: text, capabilities: map, clientInfo: map })],
  ping: [WITH_SESSIONS, none],
  "logging/setLevel": [WITH_SESSIONS, z.object({ level: text })],
  "resources/subscribe": [WITH_SESSIONS, resource],
  "resources/unsubscribe": [WITH_SESSIONS, resource],
  "notifications/initialized": [WITH_SESSIONS, none],
  "notifications/cancelled": [WITH_SESSIONS, z.object({ requestId: token.optional() })],
  "notifications/progress": [WITH_SESSIONS, z.object({ progressToken: token, progress: z.number() })],
  "notifications/roots/list_changed": [WITH_SESSIONS, none],
  "tasks/get": [WITH_TASKS, task],
  "tasks/result": [WITH_TASKS, task],
  "tasks/list": [WITH_TASKS, page],
  "tasks/cancel": [WITH_TASKS, task],
  "notifications/tasks/status": [WITH_TASKS, task],
  "server/discover": [STATELESS, none],
  "subscriptions/listen": [STATELESS, map],
};

const SERVER_METHODS = [
  "sampling/createMessage",
  "roots/list",
  "elicitation/create",
  "notifications/message",
  "notifications/elicitation/complete",
  "notifications/resources/updated",
  "notifications/resources/list_changed",
  "notifications/tools/list_changed",
  "notifications/prompts/list_changed",
  "notifications/subscriptions/acknowledged",
];

/** Every method that some revision defines. */
export const MCP_METHODS: ReadonlyMap<string, McpMethod> = new Map([
  ...Object.entries(CLIENT_METHODS).map(([name, [revisions, params]]): [string, McpMethod] => [
    name,
    { revisions, params },
  ]),
  ...SERVER_METHODS.map((name): [string, McpMethod] => [name, { revisions: [], params: none }]),
]);
