import { createHash } from "node:crypto";
import type { StateFolder } from "../state/folder.ts";

const MAGIC = 0xfeedfeed;
const VERSION = 2;
const TRUSTED_CERTIFICATE = 2;

/** The customary password of a trust store. It keys only the checksum, and a JVM that is given none skips that. */
const PASSWORD = "changeit";
const CHECKSUM_SALT = "Mighty Aphrodite";

/**
 * Publishes the bundle as `ca-bundle.jks`, since a JVM cannot be pointed at PEM. Every JVM reads JKS, and unlike
 * PKCS #12 it is only a list. The same bundle always gives the same bytes.
 */
export async function publishJavaStore(state: StateFolder, bundlePem: string): Promise<void> {
  // The bundle is our own, and parsing its certificates again would add tens of milliseconds to every start.
  const entries = Array.from(bundlePem.matchAll(/-----BEGIN CERTIFICATE-----([^-]+)-/g), ([, base64 = ""], index) =>
    entry(`root-${index}`, Buffer.from(base64, "base64")),
  );
  const body = Buffer.concat([uint32(MAGIC), uint32(VERSION), uint32(entries.length), ...entries]);
  const checksum = createHash("sha1").update(Buffer.from(PASSWORD, "utf16le").swap16()).update(CHECKSUM_SALT);
  await state.publish("ca-bundle.jks", Buffer.concat([body, checksum.update(body).digest()]));
}

function entry(alias: string, der: Buffer): Buffer {
  const createdAt = Buffer.alloc(8);
  return Buffer.concat([uint32(TRUSTED_CERTIFICATE), text(alias), createdAt, text("X.509"), uint32(der.length), der]);
}

function text(ascii: string): Buffer {
  return Buffer.concat([uint32(ascii.length).subarray(2), Buffer.from(ascii)]);
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
