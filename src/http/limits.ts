const KIB = 1024;
const MIB = 1024 * KIB;
const SECOND = 1000;
const MINUTE = 60 * SECOND;

/**
 * Every size, count and timeout that an operator can change, by its key under `[limits]`. Sizes are inclusive.
 * Bounds that a protocol fixes are not settings, and stand beside the code that speaks it.
 */
export const DEFAULT_LIMITS = Object.freeze({
  connections: 16_384,
  head_bytes: 64 * KIB,
  header_count: 256,
  path_bytes: 4 * KIB,
  head_timeout_ms: 30 * SECOND,
  client_idle_timeout_ms: 5 * MINUTE,
  body_idle_timeout_ms: 10 * MINUTE,
  stream_idle_timeout_ms: 60 * MINUTE,
  half_close_timeout_ms: 30 * SECOND,
  streams_per_connection: 1024,
  http2_resets_per_second: 200,
  shutdown_timeout_ms: 10 * SECOND,

  connect_timeout_ms: 10 * SECOND,
  upstream_idle_timeout_ms: 60 * SECOND,
  dns_cache_ms: 30 * SECOND,
  cached_certificates: 1024,
  identify_timeout_ms: 10 * SECOND,

  websocket_message_bytes: 16 * MIB,
  websocket_assembly_timeout_ms: 2 * MINUTE,

  decompression_ratio: 200,
  decompression_free_bytes: 8 * MIB,

  middleware_evaluations: 1024,
  middleware_waiting: 4096,
  middleware_streams: 8192,
  middleware_held_bytes: 128 * MIB,
  middleware_chain_timeout_ms: 30 * SECOND,
  middleware_idle_timeout_ms: 30 * SECOND,
  middleware_body_timeout_ms: 2 * MINUTE,
  middleware_connect_timeout_ms: 5 * SECOND,

  credential_body_bytes: 256 * KIB,
  signed_body_bytes: 10 * MIB,
  secret_timeout_ms: 30 * SECOND,

  audit_queue_bytes: 16 * MIB,
  audit_refusals_per_second: 100,
});

export type LimitName = keyof typeof DEFAULT_LIMITS;
export type Limits = Readonly<Record<LimitName, number>>;

/** The hint of a refusal that a limit caused. */
export function limitHint(limits: Limits, name: LimitName): string {
  return `The limit is ${limits[name]}. To change it, set ${name} under [limits] in the settings file.`;
}

/** Node's parsers give up past this with no proper reply, so it lies above the limit that gets one. */
export function parserHeaderCount(limits: Limits): number {
  return 2 * limits.header_count + 8;
}
