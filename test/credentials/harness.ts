import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { loadProviders } from "../../src/credentials/providers.ts";
import { providerSchema } from "../../src/credentials/settings.ts";
import { Vault } from "../../src/credentials/vault.ts";
import { DEFAULT_PORT, parseAuthority } from "../../src/http/authority.ts";
import { Body } from "../../src/http/body.ts";
import { HeaderList } from "../../src/http/headers.ts";
import { DEFAULT_LIMITS } from "../../src/http/limits.ts";
import type { Request } from "../../src/http/message.ts";
import { formatTarget, parseTarget } from "../../src/http/target.ts";
import { loadPolicy } from "../../src/policy/load.ts";
import { hasErrors, ProblemsError } from "../../src/source/problem.ts";
import { StateFolder } from "../../src/state/folder.ts";
import { tempDir } from "../support/files.ts";

/** Made at run time, so that no literal in the tests looks like a key. */
export const fakeToken = (prefix = "tok_") => prefix + randomBytes(18).toString("hex");

export const basic = (pair: string) => `Basic ${Buffer.from(pair).toString("base64")}`;

export interface Setup {
  /** The tables under `[providers]`. */
  providers: Record<string, object>;
  /** The endpoints of the policy's one entry. By default it allows the shop and one other host. */
  endpoints?: object[];
  env?: Record<string, string>;
  files?: Record<string, string | Buffer>;
  limits?: object;
  state?: StateFolder;
  placeholderKey?: string;
  sandboxId?: string;
}

/** Everything up to the point where secrets would be read. */
export async function configure(setup: Setup) {
  const dir = tempDir(setup.files);
  const loaded = await loadProviders(
    Object.entries(setup.providers).map(([name, table]) => ({
      name,
      settings: providerSchema.parse(table),
      baseDir: dir,
      problem: (path, message) => ({ severity: "error", message, file: [name, ...path].join(".") }),
    })),
  );
  const { providers } = loaded;
  if (!providers) throw new ProblemsError(loaded.problems);

  const endpoints =
    setup.endpoints ?? ["api.shop.example", "other.example"].map((host) => ({ host, ports: [80, 443, 8443] }));
  const text = JSON.stringify({ version: 1, network_policies: { all: { endpoints, binaries: [{ path: "/**" }] } } });
  const { policy, problems } = await loadPolicy(text, "policy.yaml", {
    extraEntries: providers.policyEntries,
    ignoreBinaries: true,
  });
  if (!policy) throw new ProblemsError(problems);
  const findings = providers.check(policy);
  if (hasErrors(findings)) throw new ProblemsError(findings);
  const { placeholderKey = "key", sandboxId = "sandbox" } = setup;
  const placeholders = (env = setup.env ?? {}) => providers.placeholders(policy, placeholderKey, sandboxId, env);
  return { dir, providers, policy, findings, placeholders, placeholderKey, sandboxId };
}

export interface Sent {
  method?: string;
  headers?: Record<string, string> | [string, string][];
  body?: string | Buffer | Body;
  /** Stands for the middleware chain. */
  middleware?: (request: Request) => Request;
}

export function requestOf(url: string, { method, headers = {}, body }: Sent = {}): Request {
  const [, scheme, host, target] = /^(https?):\/\/([^/]+)(.*)$/.exec(url) as string[];
  return {
    kind: "request",
    scheme,
    authority: parseAuthority(host, DEFAULT_PORT[scheme]),
    method: method ?? (body === undefined ? "GET" : "POST"),
    target: parseTarget(target || "/", DEFAULT_LIMITS),
    headers: HeaderList.from(Array.isArray(headers) ? headers : Object.entries(headers)),
    connection: [],
    version: "1.1",
    body: body instanceof Body ? body : body === undefined ? Body.none : Body.of(Buffer.from(body)),
  } as Request;
}

/** A body of unknown length that arrives in these pieces. */
export function streamOf(chunks: (Buffer | string)[], trailers = HeaderList.empty): Body {
  return Body.of(Buffer.alloc(0), trailers).after(chunks.map((chunk) => Buffer.from(chunk)));
}

export async function textOf(body: Body): Promise<string> {
  const chunks = [];
  for await (const chunk of body) chunks.push(chunk);
  return Buffer.concat(chunks).toString();
}

/** A vault under a real policy. Token requests go to loopback, whatever their URL's host. */
export async function openVault(setup: Setup) {
  const configured = await configure(setup);
  const { providers, policy, dir } = configured;
  const notices: Record<string, string>[] = [];
  const notes: Record<string, string>[] = [];
  const vault = await Vault.open(providers, {
    ...configured,
    state: setup.state ?? (await StateFolder.open(join(dir, "state"))),
    env: setup.env ?? {},
    limits: { ...DEFAULT_LIMITS, ...setup.limits },
    notify: (notice) => notices.push(notice as never),
    async dial({ port }) {
      const socket = connect(port, "127.0.0.1");
      await once(socket, "connect");
      return socket;
    },
  });
  onTestFinished(() => vault.close());
  const bindings = vault.bind(policy);

  /** One exchange, as the pipeline would begin it. */
  function begin(url: string, sent: Sent = {}) {
    const request = requestOf(url, sent);
    const admission = policy.admit(request.authority, undefined);
    const verdict = admission.kind === "refusal" ? admission : admission.judge(request);
    const trace = { note: (note) => notes.push(note) } as never;
    const endpoint = verdict.kind === "allow" ? verdict.endpoint : undefined;
    return { request, admission, verdict, endpoint, trace, host: bindings.select(request.authority) };
  }

  /** The refusal, or what the origin would receive. */
  async function send(url: string, sent: Sent = {}): Promise<Record<string, never>> {
    const { request, verdict, endpoint, trace, host } = begin(url, sent);
    const prepared = verdict.kind === "refusal" ? verdict : await host.prepare(request, endpoint);
    if (prepared.kind === "refusal") return prepared as never;
    const outbound = await host.inject(prepared, sent.middleware?.(prepared) ?? prepared, endpoint, trace);
    if (outbound.kind === "refusal") return outbound as never;
    return {
      kind: "sent",
      target: formatTarget(outbound.target),
      headers: Object.fromEntries(outbound.headers.entries()),
      length: outbound.body.length,
      body: await textOf(outbound.body),
    } as never;
  }

  return { ...configured, vault, agent: configured.placeholders(), notices, notes, begin, send };
}

/** The usual case: one key, bound to the shop. */
export async function openShop(
  table: object = {},
  { secret = fakeToken(), ...setup }: Partial<Setup> & { secret?: string } = {},
) {
  const shop = { key: "SHOP_TOKEN", endpoints: ["api.shop.example"], ...table };
  const opened = await openVault({ providers: { shop }, env: { SHOP_TOKEN: secret }, ...setup });
  const placeholder = opened.agent.SHOP_TOKEN;
  return { ...opened, secret, placeholder, bearer: { headers: { authorization: `Bearer ${placeholder}` } } };
}

export const SHOP = "https://api.shop.example";
export const UNAVAILABLE = { kind: "refusal", status: 403, error: "credential_unavailable" };
export const MISMATCH = { kind: "refusal", status: 403, error: "credential_endpoint_mismatch" };
