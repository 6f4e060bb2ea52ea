// Checks the audit log against what the client and the origin saw.
import { createReadStream } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { HOSTS, SECRET } from "./content.ts";

function lines(file) {
  return createInterface({ input: createReadStream(file) });
}

export async function checkBooks(dir, traffic, violated) {
  /** Whether each request was allowed, by the id in its path. */
  const decisions = new Map();
  const unended = new Set<string>();
  const unlogged = new Set<string>(traffic.refusedTunnels);
  const totals = { events: 0, tunnels: 0, swaps: 0, arrivals: 0 };

  for await (const line of lines(join(dir, "audit.jsonl"))) {
    totals.events++;
    if (line.includes(SECRET)) violated("the audit log holds the secret");
    const { metadata, action, unmapped, http_request: request, dst_endpoint: destination, message } = JSON.parse(line);
    const { event_code: code, correlation_uid: trace } = metadata;
    if (code === "lost" || code === "summary") violated(`the audit log has a ${code} event`);
    if (code === "config" && /policy reloaded/i.test(message)) totals.swaps++;
    if (unmapped?.cause === "reload" && destination.domain !== HOSTS.flickering) {
      violated(`a reload cut a stream whose treatment had not changed: ${destination.domain}`);
    }
    if (code === "end" && !unended.delete(trace)) violated(`an end event has no decision: ${trace}`);
    if (code !== "decision") continue;

    unlogged.delete(trace);
    const allowed = action === "Allowed";
    if (allowed && unmapped.trace_kind !== "connect") unended.add(trace);
    if (allowed && unmapped.trace_kind === "tunnel") totals.tunnels++;
    const id = request?.url?.path?.split("/")[2];
    if (decisions.has(id)) violated(`a request has two decisions: ${id}`);
    if (id) decisions.set(id, allowed);
  }

  for await (const line of lines(join(dir, "origin.jsonl"))) {
    const { id, violation } = JSON.parse(line);
    if (violation) violated(violation);
    else if (decisions.get(id)) totals.arrivals++;
    else violated(`the origin saw a request that the audit log did not allow: ${id}`);
  }
  for (const id of traffic.answered) if (!decisions.has(id)) violated(`a request has no audit event: ${id}`);
  for (const trace of unlogged) violated(`a refused tunnel has no audit event: ${trace}`);
  for (const trace of unended) violated(`an allowed request has no end event: ${trace}`);
  return { ...totals, requests: decisions.size };
}
