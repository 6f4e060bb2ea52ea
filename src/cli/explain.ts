import { readFile } from "node:fs/promises";
import { InvalidArgumentError, type Command } from "commander";
import type { ProxyOptions } from "../config/options.ts";
import type { Caller } from "../http/caller.ts";
import { isToken } from "../http/headers.ts";
import { addProxyFlags, repeated } from "./flags.ts";

interface Options extends ProxyOptions {
  binary?: string;
  ancestor?: string[];
  header?: string[];
  body?: string;
  message?: string;
  json?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command("explain")
    .summary("show how a request would be treated, without sending it")
    .description(
      "Show the verdict on a request, the rule that decides it, and the middleware and credentials that it would " +
        "meet. Nothing is sent or looked up. Exits with 0 if it is allowed, and 1 if not.",
    )
    .argument("<method>", "such as GET; CONNECT asks about the connection alone", parseMethod)
    .argument("<url>", "http, https, ws or wss; for CONNECT, HOST:PORT")
    .option("--binary <path>", "the program that sends it (default: one that cannot be identified)")
    .option("--ancestor <path>", "a program above it; repeatable", repeated)
    .option("-H, --header <line>", '"Name: value"; repeatable', repeated)
    .option("--body <text>", "the body, or @FILE, for GraphQL, JSON-RPC and MCP rules")
    .option("--message <text>", "a text message sent once the WebSocket is open")
    .option("--json", "print one JSON object");
  addProxyFlags(command, ["policy", "config", "provider", "ignoreBinaries", "resolve"]).action(run);
}

async function run(method: string, url: string, flags: Options): Promise<void> {
  const { binary, ancestor = [], header = [], body: bodyText, message, json, ...options } = flags;
  if (method !== "CONNECT" && !url.includes("://")) throw new Error(`give a whole URL, such as https://${url}`);
  if (ancestor.length > 0 && binary === undefined) throw new Error("--ancestor goes with --binary");
  if (message !== undefined && !/^wss?:/i.test(url)) throw new Error("--message goes with a ws:// or wss:// URL");

  const [{ loadSettings }, { loadRules }, { explain }, { executableOf }, { asJson, asText }] = await Promise.all([
    import("../config/settings.ts"),
    import("../proxy/rules.ts"),
    import("../proxy/explain.ts"),
    import("../identity/program.ts"),
    import("./explanation.ts"),
  ]);
  const settings = await loadSettings(options);
  const rules = await loadRules(settings);

  const find = (command: string): string => executableOf(command, settings.env["PATH"] ?? "");
  const caller: Caller =
    binary === undefined
      ? { kind: "unknown", reason: "no --binary was given" }
      : { kind: "program", pid: 0, executable: find(binary), ancestors: ancestor.map(find) };
  const body = bodyText === undefined ? undefined : await readBody(bodyText);

  const question = { method, url, headers: header.map(parseHeader), body, message, caller };
  const explanation = await explain(question, rules, settings);
  console.log((json ? asJson : asText)(question, explanation));
  process.exitCode = explanation.refusal ? 1 : 0;
}

function parseMethod(text: string): string {
  if (!isToken(text)) throw new InvalidArgumentError("The method comes first, as in: explain GET https://example.com/");
  return text.toUpperCase();
}

function parseHeader(line: string): [string, string] {
  const [, name = "", value = ""] = /^([^:]*):(.*)$/s.exec(line) ?? [];
  if (!isToken(name)) throw new Error('write a header as "Name: value"');
  // On the wire, a header is bytes.
  return [name, Buffer.from(value.trim()).toString("latin1")];
}

async function readBody(text: string): Promise<Buffer> {
  return text.startsWith("@") ? readFile(text.slice(1)) : Buffer.from(text);
}
