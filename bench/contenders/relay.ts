import { join } from "node:path";
import { openAuthority } from "../lab/authority.ts";
import { bundled } from "../lab/bundle.ts";
import { PROXY_CORE, ROOT, SECRET } from "../lab/names.ts";
import { launch } from "../lab/processes.ts";
import { trusting } from "../load/tunnel.ts";
import type { RelaySettings } from "../relay/main.ts";
import type { Contender } from "./contenders.ts";

const SERVER = join(ROOT, "bench/relay/main.ts");
/** A ceiling should not be held down by garbage collection, except where memory is what is measured. */
const LARGE_YOUNG_HEAP = ["--min-semi-space-size=32", "--max-semi-space-size=32"];

export const relay: Contender = {
  name: "relay",
  title: "Bare relay",
  compiles: true,
  cannot: [],
  missing: () => undefined,
  async start(lab, setup) {
    const stateDir = join(lab.dir, "relay");
    const { pem } = await openAuthority(stateDir);
    const port = lab.freePort();
    const service = setup === "service" ? await lab.service("legacy", "request") : undefined;
    const settings: RelaySettings = { port, stateDir, originCaFile: lab.originCaFile, setup, service };
    const heap = setup === "memory" ? [] : LARGE_YOUNG_HEAP;
    const command = [
      process.execPath,
      ...heap,
      ...lab.options.nodeFlags,
      await bundled(lab, SERVER),
      JSON.stringify(settings),
    ];
    const server = await launch(command, /ready/, { dir: lab.dir, core: PROXY_CORE });
    // It injects nothing, so the client sends the secret itself.
    return { ...server, port, placeholder: SECRET, trust: trusting(pem) };
  },
};
