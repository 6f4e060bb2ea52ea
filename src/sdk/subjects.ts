import type { HeaderList } from "../http/headers.ts";
import type { StageHead } from "../middleware/stage.ts";
import type { Destination } from "./handlers.ts";
import { fromBytes } from "./text.ts";

export function destinationOf({
  requestId,
  sandboxId,
  caller,
  scheme,
  authority,
  method,
  path,
  query,
}: StageHead): Destination {
  const program =
    caller?.kind === "program"
      ? { executable: caller.executable, pid: caller.pid, ancestors: caller.ancestors }
      : undefined;
  return {
    requestId,
    sandboxId,
    program,
    scheme,
    host: authority.host,
    port: authority.port,
    method,
    path,
    query: query ?? "",
  };
}

export function headerRecord(headers: HeaderList): Record<string, string> {
  const record: Record<string, string> = Object.create(null);
  for (const [name, bytes] of headers.entries()) {
    record[name] = name in record ? `${record[name]}, ${fromBytes(bytes)}` : fromBytes(bytes);
  }
  return record;
}
