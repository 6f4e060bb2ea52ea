import type { ProxyStatus } from "../admin/status.ts";
import type { AuditLog } from "../audit/log.ts";
import { VERSION } from "../config/version.ts";
import type { Listener } from "../listener/listener.ts";
import type { Registry } from "../middleware/registry.ts";
import type { Reloader } from "./reloader.ts";

export interface StatusSources {
  readonly sandboxId: string;
  readonly listener: Listener;
  readonly audit: AuditLog;
  readonly reloader: Reloader;
  readonly registry: Registry;
}

export function statusOf({ sandboxId, listener, audit, reloader, registry }: StatusSources): ProxyStatus {
  const { snapshot, loadedAt, rejected } = reloader;
  const { file, hash, endpoints, middlewares } = snapshot.policy;
  return {
    version: VERSION,
    sandboxId,
    listening: listener.accepting,
    auditAccepting: audit.accepting,
    connections: listener.connections,
    policy: { file, hash, loadedAt, endpoints: endpoints.length, rejected },
    services: registry.status().map((service) => ({
      ...service,
      required: middlewares.some(({ middleware, failOpen }) => middleware === service.name && !failOpen),
    })),
  };
}
