// Usage: node examples/content-guard/serve.js [HOST:PORT]
import { serve } from "sallyport/middleware";
import { guard } from "./guard.js";

const service = await serve(guard, { listen: process.argv[2] });
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => void service.close());
