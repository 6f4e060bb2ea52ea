// Usage: node examples/content-guard/serve.ts [HOST:PORT]
import { serve } from "sallyport/middleware";
import { guard } from "./guard.ts";

const service = await serve(guard, { listen: process.argv[2] });
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => void service.close());
