import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openAuthority } from "./authority.ts";
import { ROOT } from "./names.ts";
import { execute, launch } from "./processes.ts";

const FIRST_PORT = 20_000;
const KEY_OPTIONS = { ec: ["ec", "-pkeyopt", "ec_paramgen_curve:P-256"], rsa: ["rsa:2048"] };

/**
 * @typedef {object} LabOptions
 * @property {string[]} nodeFlags For Sallyport and the bare relay.
 * @property {string | undefined} profile A folder for Sallyport's CPU profiles.
 * @property {string[]} hosts The names that the new-host row may use.
 */

/** What all measurements of a run share: a scratch folder, the origin, and whatever is made only once. */
export class Lab {
  #port = FIRST_PORT;
  #made = new Map();

  /** @param {string} dir @param {LabOptions} options */
  constructor(dir, options) {
    this.dir = dir;
    this.options = options;
    this.originCaFile = join(dir, "origin-ca.pem");
  }

  /** @param {string} dir @param {LabOptions} options */
  static async open(dir, options) {
    const lab = new Lab(dir, options);
    const state = join(dir, "origin");
    writeFileSync(lab.originCaFile, (await openAuthority(state)).pem);
    await launch([process.execPath, join(ROOT, "bench/lab/origin.ts"), state], /ready/, { dir });
    return lab;
  }

  freePort() {
    return this.#port++;
  }

  /** A new folder with these files in it. */
  folder(files = {}) {
    const dir = mkdtempSync(join(this.dir, "job-"));
    for (const [name, text] of Object.entries(files)) writeFileSync(join(dir, name), text);
    return dir;
  }

  /** @template T @param {string} name @param {() => T} make @returns {T} */
  once(name, make) {
    if (!this.#made.has(name)) this.#made.set(name, make());
    return this.#made.get(name);
  }

  /** A CA for a peer. @param {"ec" | "rsa"} kind */
  peerCa(kind) {
    return this.once(`ca-${kind}`, async () => {
      const dir = join(this.dir, `ca-${kind}`);
      mkdirSync(dir);
      const [certFile, keyFile] = [join(dir, "cert.pem"), join(dir, "key.pem")];
      const request = [
        "req",
        "-x509",
        "-nodes",
        "-subj",
        "/CN=Bench",
        "-addext",
        "keyUsage=critical,keyCertSign,cRLSign",
      ];
      await execute(["openssl", ...request, "-newkey", ...KEY_OPTIONS[kind], "-out", certFile, "-keyout", keyFile], {
        dir,
      });
      return { certFile, keyFile, cert: readFileSync(certFile, "utf8"), key: readFileSync(keyFile, "utf8") };
    });
  }

  /**
   * The URL of a middleware service with one handler.
   *
   * @param {"legacy" | "hooks"} generation
   * @param {"request" | "response" | "clientMessage"} handler
   */
  service(generation, handler) {
    return this.once(`service-${generation}-${handler}`, async () => {
      const command = [process.execPath, join(ROOT, "bench/lab/service.ts"), generation, handler];
      return (await launch(command, /serving (\S+)\n/, { dir: this.dir })).announced[1];
    });
  }
}
