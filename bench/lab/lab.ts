import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openAuthority } from "./authority.ts";
import { ROOT } from "./names.ts";
import { execute, launch } from "./processes.ts";

const FIRST_PORT = 20_000;
const KEY_OPTIONS = { ec: ["ec", "-pkeyopt", "ec_paramgen_curve:P-256"], rsa: ["rsa:2048"] };

interface LabOptions {
  /** For Sallyport and the bare relay. */
  readonly nodeFlags: readonly string[];
  /** A folder for Sallyport's CPU profiles. */
  profile: string | undefined;
  /** The names that the new-host row may use. */
  readonly hosts: readonly string[];
}

export interface PeerCa {
  certFile: string;
  keyFile: string;
  cert: string;
  key: string;
}

export type Generation = "legacy" | "hooks";
export type HandlerName = "request" | "response" | "clientMessage";

/** What all measurements of a run share: a scratch folder, the origin, and whatever is made only once. */
export class Lab {
  readonly dir: string;
  readonly options: LabOptions;
  readonly originCaFile: string;
  #port = FIRST_PORT;
  readonly #made = new Map<string, unknown>();

  constructor(dir: string, options: LabOptions) {
    this.dir = dir;
    this.options = options;
    this.originCaFile = join(dir, "origin-ca.pem");
  }

  static async open(dir: string, options: LabOptions): Promise<Lab> {
    const lab = new Lab(dir, options);
    const state = join(dir, "origin");
    writeFileSync(lab.originCaFile, (await openAuthority(state)).pem);
    await launch([process.execPath, join(ROOT, "bench/lab/origin.ts"), state], /ready/, { dir });
    return lab;
  }

  freePort(): number {
    return this.#port++;
  }

  /** A new folder with these files in it. */
  folder(files: Record<string, string> = {}): string {
    const dir = mkdtempSync(join(this.dir, "job-"));
    for (const [name, text] of Object.entries(files)) writeFileSync(join(dir, name), text);
    return dir;
  }

  once<T>(name: string, make: () => T): T {
    return this.#made.getOrInsertComputed(name, make) as T;
  }

  /** A CA for a peer. */
  peerCa(kind: keyof typeof KEY_OPTIONS): Promise<PeerCa> {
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

  /** The URL of a middleware service with one handler. */
  service(generation: Generation, handler: HandlerName): Promise<string> {
    return this.once(`service-${generation}-${handler}`, async () => {
      const command = [process.execPath, join(ROOT, "bench/lab/service.ts"), generation, handler];
      return (await launch(command, /serving (\S+)\n/, { dir: this.dir })).announced;
    });
  }
}
