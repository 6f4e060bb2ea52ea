// The features whose cost depends on the size of the policy.
import { configure, serve, type Configuration } from "../contenders/sallyport.ts";
import type { Lab } from "../lab/lab.ts";
import { execute } from "../lab/processes.ts";
import { keepAlive, newConnections, requestOnce } from "../load/requests.ts";
import { costOfCommand, costUnderLoad, type Feature } from "./cost.ts";

const ENDPOINTS = { unit: "endpoints", sizes: [5, 500, 5000] };

/** An entry for each of `count` services, one in five of them with a wildcard. */
function manyEndpoints(count: number): Configuration {
  const entry = (index: number) => ({
    endpoints: [
      {
        host: `${index % 5 ? "api" : "*"}.service${index}.example`,
        port: 443,
        protocol: "rest",
        rules: [
          { allow: { method: "GET", path: "/v1/**" } },
          { allow: { method: "POST", path: `/v1/jobs${index}/*` } },
        ],
      },
    ],
    binaries: [{ path: `/opt/tools/tool${index % 50}` }],
  });
  return {
    entries: Object.fromEntries(Array.from({ length: count }, (_, index) => [`service${index}`, entry(index)])),
  };
}

/** The rule that allows the load's requests comes last. */
function manyRules(count: number): Configuration {
  const others = Array.from({ length: count - 1 }, (_, index) => `/v1/things${index}/*/parts`);
  const rules = [...others, "/v1/messages"].map((path) => ({ allow: { method: "POST", path } }));
  return { rules: { protocol: "rest", rules } };
}

async function timeStart(lab: Lab, count: number): Promise<number> {
  const proxy = await serve(lab, manyEndpoints(count));
  await requestOnce(proxy).finally(proxy.stop);
  return proxy.startMs;
}

async function timeCheck(lab: Lab, count: number): Promise<number> {
  const { command, where } = configure(lab, manyEndpoints(count));
  return (await execute(command("check"), where)).ms;
}

export const POLICY_FEATURES: Feature[] = [
  { name: "endpoints", title: "A new connection", ...ENDPOINTS, measure: costUnderLoad(manyEndpoints, newConnections) },
  {
    name: "rules",
    title: "A request",
    unit: "rules for its host",
    sizes: [5, 500, 5000],
    measure: costUnderLoad(manyRules, (proxy) => keepAlive(proxy)),
  },
  { name: "start", title: "`serve`, start to ready", ...ENDPOINTS, measure: costOfCommand(timeStart) },
  { name: "check", title: "`check`", ...ENDPOINTS, measure: costOfCommand(timeCheck) },
];
