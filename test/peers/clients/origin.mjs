// Usage: node origin.mjs CERT KEY ADDRESS PORT. An HTTPS origin that logs the path and credential of each request.
import { readFileSync } from "node:fs";
import { createServer } from "node:https";

const [cert, key, address, port] = process.argv.slice(2);
const server = createServer({ cert: readFileSync(cert), key: readFileSync(key) }, (request, response) => {
  console.log(request.url, request.headers.authorization);
  response.end("hello");
});
server.listen(Number(port), address, () => console.log(`listening on ${server.address().port}`));
