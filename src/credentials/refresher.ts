import { hash } from "node:crypto";
import * as z from "zod";
import type { StateFolder } from "../state/folder.ts";
import type { Grant } from "./credential.ts";
import { pause, type Supplier, type SupplyContext } from "./feed.ts";
import type { Held } from "./held.ts";
import { Secret } from "./secret.ts";
import { describeStore, pickField, readStore, type Source } from "./source.ts";
import { requestToken, type Dial } from "./token-request.ts";

export interface RefreshContext extends SupplyContext {
  readonly state: StateFolder;
  readonly dial: Dial;
}

/** What one refresh leaves for the next, in this process or another. Times are in epoch milliseconds. */
const recordSchema = z.object({
  /** Counts the refreshes, to tell the newer of two records. */
  serial: z.number(),
  refreshToken: z.string().optional(),
  scope: z.string(),
  accessToken: z.string(),
  refreshAt: z.number(),
  expiresAt: z.number(),
});
type TokenRecord = z.output<typeof recordSchema>;
type Form = Record<string, string>;

/** The clock is read this often, because a long timer does not count the time that a laptop sleeps. */
const TICK_MS = 250;
const FIRST_RETRY_MS = 1000;
const LAST_RETRY_MS = 60_000;

/** Keeps an OAuth2 access token fresh. One loop does all the refreshing: requests never start or wait for one. */
export class Refresher implements Supplier {
  readonly #held: Held;
  readonly #grant: Grant;
  readonly #context: RefreshContext;
  /** By file name. A record is kept here as well, since a failed write must not lose a rotated token. */
  readonly #records = new Map<string, TokenRecord>();
  #dueAt = 0;
  #retryMs = FIRST_RETRY_MS;

  constructor(held: Held, grant: Grant, context: RefreshContext) {
    this.#held = held;
    this.#grant = grant;
    this.#context = context;
  }

  async start(): Promise<void> {
    const { state } = this.#context;
    if (this.#grant.refreshToken && !state.writable) {
      this.#held.slot.revoke(`its refresh token may be rotated, and the state folder ${state.dir} is read-only`);
      return;
    }
    const problem = await this.#attempt();
    if (problem && !this.#held.slot.current) this.#held.slot.revoke(problem);
  }

  async run(): Promise<void> {
    const { signal, notify } = this.#context;
    const { slot, provider } = this.#held;
    while (await pause(TICK_MS, signal)) {
      if (Date.now() < this.#dueAt) continue;
      const detail = await this.#attempt();
      if (!detail) notify({ kind: "credential", provider: provider.name, state: "refreshed" });
      else if (!slot.current) notify({ kind: "credential", provider: provider.name, state: "unavailable", detail });
      else this.#warn(`${detail}; the last token serves until it expires`);
    }
  }

  /** Gives what went wrong, if anything did. */
  async #attempt(): Promise<string | undefined> {
    try {
      const form = await this.#form();
      const record = form.refresh_token === undefined ? await this.#request(form, 0) : await this.#rotate(form);
      this.#adopt(record);
      this.#dueAt = record.refreshAt;
      this.#retryMs = FIRST_RETRY_MS;
      return undefined;
    } catch (error) {
      this.#dueAt = Date.now() + this.#retryMs;
      this.#retryMs = Math.min(2 * this.#retryMs, LAST_RETRY_MS);
      return `no token could be had from ${this.#grant.url.origin}: ${(error as Error).message}`;
    }
  }

  /** A refresh token may work only once, so it is spent under a lock, and its successor is stored before any use. */
  async #rotate(form: Form): Promise<TokenRecord> {
    const { state } = this.#context;
    // Named after the configured token, so that a new sign-in starts afresh.
    const seed = JSON.stringify([this.#grant.url.href, form.client_id, form.refresh_token]);
    const name = `tokens/${hash("sha256", seed)}.json`;
    const unlock = await state.lock(name);
    try {
      const last = await this.#latest(name);
      if (last?.scope === this.#grant.scope && last.expiresAt > Date.now()) {
        if (last.refreshAt > Date.now()) return last;
        this.#adopt(last);
      }
      const refreshToken = last?.refreshToken ?? (form.refresh_token as string);
      const record = await this.#request({ ...form, refresh_token: refreshToken }, (last?.serial ?? 0) + 1);
      this.#records.set(name, record);
      await state.write(name, JSON.stringify(record)).catch((error: Error) => {
        this.#warn(`its new refresh token could not be stored, and is lost if the proxy stops: ${error.message}`);
      });
      return record;
    } finally {
      await unlock().catch(() => this.#warn("another process took over the lock on its refresh token"));
    }
  }

  async #latest(name: string): Promise<TokenRecord | undefined> {
    const { state } = this.#context;
    const text = await state.read(name);
    const remembered = this.#records.get(name);
    if (text === undefined) return remembered;
    try {
      const stored = recordSchema.parse(JSON.parse(text));
      return remembered && remembered.serial > stored.serial ? remembered : stored;
    } catch {
      if (remembered) return remembered;
      throw new Error(`${state.dir}/${name} is damaged; remove it to start again from the configured refresh token`);
    }
  }

  /** A reply with no usable access token still gives a record, for the sake of its refresh token. */
  async #request(form: Form, serial: number): Promise<TokenRecord> {
    const { url, scope, maxLifetimeMs, refreshBeforeMs } = this.#grant;
    const now = Date.now();
    const reply = await requestToken(url, form, this.#context.dial, this.#context.limits.secret_timeout_ms);
    const statedMs = Number(reply.expires_in) * 1000;
    const accessToken = typeof reply.access_token === "string" ? reply.access_token : "";
    const usable = parseToken(accessToken) instanceof Secret;
    const lifetimeMs = usable ? Math.min(statedMs > 0 ? statedMs : maxLifetimeMs, maxLifetimeMs) : 0;
    return {
      serial,
      refreshToken: (typeof reply.refresh_token === "string" && reply.refresh_token) || form.refresh_token,
      scope,
      accessToken,
      // A short-lived token would otherwise be due as soon as it arrived.
      refreshAt: now + Math.max(lifetimeMs - refreshBeforeMs, lifetimeMs / 2),
      expiresAt: now + lifetimeMs,
    };
  }

  #adopt({ accessToken, expiresAt }: TokenRecord): void {
    const secret = parseToken(accessToken);
    if (typeof secret === "string") throw new Error(secret);
    this.#held.slot.set(secret, expiresAt);
  }

  async #form(): Promise<Form> {
    const { clientId, clientSecret, refreshToken, scope } = this.#grant;
    return {
      grant_type: refreshToken ? "refresh_token" : "client_credentials",
      client_id: typeof clientId === "string" ? clientId : await this.#read(clientId),
      ...(clientSecret && { client_secret: await this.#read(clientSecret) }),
      ...(refreshToken && { refresh_token: await this.#read(refreshToken) }),
      ...(scope && { scope }),
    };
  }

  async #read(source: Source): Promise<string> {
    const reading = pickField(await readStore(source.store, this.#context), source);
    const value = Secret.parse(reading, describeStore(source.store));
    if (typeof value === "string") throw new Error(value);
    return value.text;
  }

  #warn(message: string): void {
    this.#context.notify({ kind: "warning", message: `provider "${this.#held.provider.name}": ${message}` });
  }
}

function parseToken(text: string): Secret | string {
  return Secret.parse({ text }, "the access_token of its answer");
}
