// Loaded into the proxy with --import, to say what the process holds.
// It is JavaScript so that the proxy loads no type stripper.
import { Socket } from "node:net";
import { getHeapCodeStatistics, queryObjects } from "node:v8";

const Timeout = setTimeout(() => {}).constructor;

process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
process.on("message", (question) => {
  const { rss } = process.memoryUsage();
  if (question === "rss") return process.send({ rss });
  // Each query collects garbage first, and counts what is reachable, whether or not it keeps the process alive.
  const [sockets, timers] = [Socket, Timeout].map((type) => queryObjects(type, { format: "count" }));
  const { heapUsed, external } = process.memoryUsage();
  // V8 goes on compiling for minutes, and that is no leak.
  const { code_and_metadata_size: machineCode, bytecode_and_metadata_size: bytecode } = getHeapCodeStatistics();
  const code = machineCode + bytecode;
  return process.send({ rss, code, memory: heapUsed + external - code, sockets, timers });
});
// A proxy that fails to start must be free to exit.
process.channel.unref();
