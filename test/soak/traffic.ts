// The soak's mix of traffic, and the checks that a client can make.
import { on } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { Client } from "./client.ts";
import { FORBIDDEN, HOSTS, SECRET, between, checksum, event, inspected, payload, pick } from "./content.ts";

const CALLERS = 12;
/** Streams end and are opened again all the time, so a few more are kept going than must be open. */
const SPARE_STREAMS = 1.1;
const PAUSE_MS = 40;
/** The more streams there are, the less often each speaks, so that this many events flow in all. */
const TICKS_PER_SECOND = 400;
const { guarded, plain, raw, flickering, closed } = HOSTS;

export class Traffic {
  /** How many of each kind ended as they would with nothing in their way. */
  completed = new Map();
  broken = 0;
  open = 0;
  /** The ids in the paths of requests that were answered, and the proxy's own ids of refused tunnels. */
  answered = new Set();
  refusedTunnels = new Set();
  #client;
  #stand;
  #violated;
  #lastId = 0;
  #running = false;
  #tickMs = 0;
  #loops: Promise<void>[] = [];

  #calls = {
    small: () => this.#download(between(1, 2000)),
    download: () => this.#download(Math.random() < 0.05 ? between(1e6, 4e6) : between(1e4, 2e5)),
    upload: () => this.#upload(pick([guarded, plain]), between(1, 2e5)),
    echo: async () => (await this.#fetch(pick([guarded, plain]), "echo", 0)).text?.startsWith("Bearer "),
    abandoned: () => this.#abandon(pick([guarded, plain])),
    flickering: () => this.#download(100, flickering),
    "refused by rule": () => this.#refused(pick([guarded, plain]), "refused"),
    "refused by host": () => this.#refused(closed, "data", { via: "absolute" }),
    "refused by middleware": () =>
      this.#refused(guarded, "data", { body: FORBIDDEN, headers: { "content-length": 1 } }),
  };

  #streams = {
    events: (ticks) => this.#events(pick([guarded, plain]), ticks),
    tunnel: (ticks) => this.#events(raw, ticks),
    websocket: (ticks) => this.#converse(pick([guarded, plain]), ticks),
  };

  constructor(stand, violated) {
    this.#stand = stand;
    this.#client = new Client(stand);
    this.#violated = violated;
  }

  /** The kinds of traffic that have not completed since `before`, a copy of `completed`. */
  missing(before) {
    const kinds = [...Object.keys(this.#calls), ...Object.keys(this.#streams)];
    return kinds.filter((kind) => this.completed.get(kind) === before.get(kind));
  }

  start(streams, longestSeconds) {
    this.#running = true;
    this.#tickMs = Math.max(200, (streams * 1000) / TICKS_PER_SECOND);
    const mostTicks = Math.ceil((longestSeconds * 1000) / this.#tickMs);
    const calls = [...Object.keys(this.#calls), ...Array(8).fill("small")];
    const kinds = ["events", "websocket", "tunnel", "events", "events"];
    for (let nth = 0; nth < CALLERS; nth++) {
      this.#loops.push(
        this.#loop(
          () => pick(calls),
          this.#calls,
          () => undefined,
          PAUSE_MS,
        ),
      );
    }
    for (let nth = 0; nth < streams * SPARE_STREAMS; nth++) {
      const ticks = () => between(Math.ceil(mostTicks / 4), mostTicks);
      this.#loops.push(this.#loop(() => kinds[nth % kinds.length], this.#streams, ticks, Math.max(200, 2 * streams)));
    }
  }

  async stop() {
    this.#running = false;
    const again = setInterval(() => this.#client.vanish(), 100);
    await Promise.all(this.#loops.splice(0));
    clearInterval(again);
    this.#client.vanish();
  }

  /** Pauses at random after a failure, so that a restart does not bring every stream back in the same instant. */
  async #loop(choose, jobs, argument, pauseMs) {
    let succeeded = false;
    for (;;) {
      await delay(between(0, succeeded ? PAUSE_MS : pauseMs));
      if (!this.#running) return;
      const kind = choose();
      succeeded = await jobs[kind](argument()).catch((error) => {
        if (error?.refusalId) this.refusedTunnels.add(error.refusalId);
        return false;
      });
      if (succeeded) this.completed.set(kind, (this.completed.get(kind) ?? 0) + 1);
      else if (this.#running) this.broken++;
    }
  }

  #address(host, kind, amount) {
    const id = `r${++this.#lastId}`;
    const headers = { "x-tick-ms": this.#tickMs };
    if (host === guarded || host === plain) headers.authorization = `Bearer ${this.#stand.placeholder}`;
    return { id, host, port: pick(this.#stand.origin.ports), path: `/${kind}/${id}?${amount}`, headers };
  }

  async #open(host, kind, amount, more = {}) {
    const address = this.#address(host, kind, amount);
    const via = host === raw ? "tunnel" : pick(["tunnel", "tunnel", "http2", "http2", "absolute"]);
    const response = await this.#client.send({
      via,
      ...address,
      ...more,
      headers: { ...address.headers, ...more.headers },
    });
    const name = `${host}${address.path} by ${more.via ?? via}`;
    if (host !== raw) this.answered.add(address.id);
    this.#screen(JSON.stringify(response.headers), name);
    if (response.status === 500) this.#violated(`the proxy met an internal error: ${name}`);
    if (response.status === 200 && host === guarded && !response.headers["x-inspected"]) {
      this.#violated(`an uninspected response reached the client: ${name}`);
    }
    return { ...response, id: address.id, host, name };
  }

  /** `text` is set only for the origin's own answer. */
  async #read(response) {
    let text = "";
    try {
      for await (const chunk of response.chunks) text += chunk;
    } finally {
      this.#screen(text, response.name);
    }
    return { ...response, text: response.status === 200 ? text : undefined };
  }

  async #fetch(...request) {
    return this.#read(await this.#open(...request));
  }

  #screen(text, name) {
    if (text.includes(SECRET)) this.#violated(`the secret came back: ${name}`);
  }

  #verify({ text, host, name }, sent) {
    if (text === undefined) return false;
    if (checksum(text) !== checksum(host === guarded ? inspected(sent) : sent)) {
      this.#violated(`a body completed with the wrong checksum: ${name}`);
    }
    return true;
  }

  async #download(size, host = pick([guarded, plain])) {
    const response = await this.#fetch(host, "data", size);
    return this.#verify(response, payload(response.id, size));
  }

  async #upload(host, size) {
    const body = payload(`u${size}`, size);
    const headers = { "x-checksum": checksum(host === guarded ? inspected(body) : body) };
    if (size % 2) headers["content-length"] = size;
    const response = await this.#fetch(host, "data", 10, { body, headers });
    return this.#verify(response, payload(response.id, 10));
  }

  async #abandon(host) {
    const { status, leave } = await this.#open(host, "events", 5);
    leave();
    return status === 200;
  }

  async #refused(host, kind, more) {
    const { status, name } = await this.#fetch(host, kind, 1, more);
    if (status < 400) this.#violated(`a forbidden request was answered with ${status}: ${name}`);
    return status === 403;
  }

  async #events(host, ticks) {
    const head = await this.#open(host, "events", ticks);
    const response = await (head.status === 200 ? this.#whileOpen(() => this.#read(head)) : this.#read(head));
    return this.#verify(response, Array.from({ length: ticks }, (_, nth) => event(head.id, nth)).join(""));
  }

  async #converse(host, ticks) {
    const address = { ...this.#address(host, "socket", ticks), port: this.#stand.origin.ports[0] };
    const name = `${host}${address.path}`;
    const socket = await this.#client.webSocket(address);
    this.answered.add(address.id);
    const ticker = setInterval(() => socket.send(payload(address.id, 100)), this.#tickMs);
    socket.on("close", () => socket.emit("error", new Error("the WebSocket closed")));

    return this.#whileOpen(async () => {
      let nth = 0;
      for await (const [data] of on(socket, "message")) {
        this.#screen(data.toString(), name);
        this.#verify({ text: data.toString().split("Bearer ")[0], host, name }, event(address.id, nth));
        if (++nth === ticks) break;
      }
      return true;
    }).finally(() => {
      clearInterval(ticker);
      socket.close();
    });
  }

  async #whileOpen(job) {
    this.open++;
    try {
      return await job();
    } finally {
      this.open--;
    }
  }
}
