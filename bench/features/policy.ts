// The features whose cost depends on the size of the policy.
import { configure, serve } from "../contenders/sallyport.ts";
import { execute } from "../lab/processes.ts";
import { keepAlive, newConnections, requestOnce } from "../load/requests.ts";
import { costOfCommand, costUnderLoad } from "./cost.ts";

const ENDPOINTS = { unit: "endpoints", sizes: [5, 500, 5000] };

/** An entry for each of `count` services, one in five of them with a wildcard. */
function manyEndpoints(count) {
  const entry = (index) => ({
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
function manyRules(count) {
  const others = Array.from({ length: count - 1 }, (_, index) => `/v1/things${index}/*/parts`);
  const rules = [...others, "/v1/messages"].map((path) => ({ allow: { method: "POST", path } }));
  return { rules: { protocol: "rest", rules } };
}

async function timeStart(lab, count) {
  const proxy = await serve(lab, manyEndpoints(count));
  await requestOnce(proxy).finally(proxy.stop);
  return proxy.startMs;
}

async function timeCheck(lab, count) {
  const { command, where } = configure(lab, manyEndpoints(count));
  return (await execute(command("check"), where)).ms;
}

/** @type {import("./cost.ts").Feature[]} */
export const POLICY_FEATURES = [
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
