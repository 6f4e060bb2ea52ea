import { printable } from "../../audit/text.ts";
import { systemRoots } from "../../certificates/roots.ts";
import { loadSettings, type ProxyOptions, type Settings } from "../../config/settings.ts";
import { VERSION } from "../../config/version.ts";
import type { Policy } from "../../policy/policy.ts";
import { openKeys, publishKeys } from "../../proxy/keys.ts";
import { loadRules } from "../../proxy/rules.ts";
import { examine, type Subject } from "./examine.ts";

const MAX_DETAIL = 400;

/** Tests the named services, or all that are registered. Gives whether every one keeps to the protocol. */
export async function testServices(
  names: readonly string[],
  options: ProxyOptions,
  print: (line: string) => void,
): Promise<boolean> {
  const settings = await loadSettings(options);
  const subjects = choose(names, settings, (await loadRules(settings)).policy);
  const keys = await openKeys(settings);
  await publishKeys(keys);
  const caller = {
    signer: keys.signer,
    sandboxId: keys.sandboxId,
    version: VERSION,
    limits: settings.limits,
    systemRoots,
    notify() {},
  };

  const totals = { ok: 0, declined: 0, broken: 0 };
  for (const subject of subjects) {
    print(printable(`${subject.registration.name} at ${subject.registration.grpc_endpoint}`));
    for await (const { status, name, milliseconds, detail } of examine(subject, caller)) {
      totals[status]++;
      const columns = [
        (status === "broken" ? "BROKEN" : status).padEnd(8),
        `${milliseconds.toFixed(1)} ms`.padStart(10),
        name.padEnd(44),
      ];
      print(printable(`  ${columns.join("  ")}  ${detail.slice(0, MAX_DETAIL)}`).trimEnd());
    }
  }
  print(`${totals.ok} ok, ${totals.declined} declined, ${totals.broken} broken`);
  if (totals.declined > 0)
    print("Declining is within the protocol, but such traffic is refused unless the entry has on_error: fail_open.");
  return totals.broken === 0;
}

function choose(names: readonly string[], { registrations }: Settings, policy: Policy): Subject[] {
  const known = registrations.map(({ name }) => name);
  if (known.length === 0) {
    throw new Error("no service is registered: give --config a file with an [[openshell.supervisor.middleware]] table");
  }
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new Error(`no service is registered as ${unknown}; there is ${known.join(", ")}`);

  return registrations
    .filter(({ name }) => names.length === 0 || names.includes(name))
    .map((registration) => {
      const entries = policy.middlewares.filter(({ middleware }) => middleware === registration.name);
      const configs = new Map(entries.map(({ key, config }) => [`entry ${key}`, config]));
      return {
        registration,
        configs: configs.size > 0 ? configs : new Map([["empty, as no policy entry uses it", {}]]),
      };
    });
}
