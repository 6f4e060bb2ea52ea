import { startOrigin, type Handler } from "../support/origin.ts";
import { startCommand } from "../support/proxy.ts";

/**
 * The built command with one local origin standing for real hosts, so that bundled profiles run unchanged. Their
 * endpoints are on port 443, where a test may not listen, so the proxy's process dials the origin's port instead.
 */
export async function startAsHosts(handler: Handler, setup: Parameters<typeof startCommand>[0]) {
  const origin = await startOrigin(handler);
  const preload = `
    import net from "node:net";
    const { connect } = net.Socket.prototype;
    net.Socket.prototype.connect = function (...args) {
      const [options] = args.flat();
      if (options.port === 443) Object.assign(options, { host: "127.0.0.1", port: ${origin.port} });
      return connect.apply(this, args);
    };`;
  const proxy = await startCommand({
    ...setup,
    nodeArgs: ["--import", `data:text/javascript,${encodeURIComponent(preload)}`],
  });
  return { origin, proxy, env: await proxy.environment() };
}
