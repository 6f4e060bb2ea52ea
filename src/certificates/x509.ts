import { createPublicKey, hash, randomBytes, sign, type KeyObject, type X509Certificate } from "node:crypto";
import ipaddr from "ipaddr.js";
import { isAddress } from "../http/authority.ts";
import * as der from "./der.ts";

export const DAY_MS = 24 * 60 * 60 * 1000;

const AUTHORITY_LIFE_MS = 3650 * DAY_MS;
const LEAF_LIFE_MS = 30 * DAY_MS;
/** The clock of a sandbox that was suspended runs behind. */
const BACKDATED_MS = DAY_MS;
const LONGEST_COMMON_NAME = 64;

const OID = {
  commonName: der.oid("2.5.4.3"),
  organization: der.oid("2.5.4.10"),
  subjectKeyId: der.oid("2.5.29.14"),
  keyUsage: der.oid("2.5.29.15"),
  subjectAltName: der.oid("2.5.29.17"),
  basicConstraints: der.oid("2.5.29.19"),
  authorityKeyId: der.oid("2.5.29.35"),
  extendedKeyUsage: der.oid("2.5.29.37"),
  serverAuth: der.oid("1.3.6.1.5.5.7.3.1"),
};

interface Algorithm {
  readonly id: der.Value;
  readonly digest: string | null;
}

/** By curve, or else by type of key. */
const ALGORITHMS: Readonly<Record<string, Algorithm>> = {
  prime256v1: { id: der.sequence(der.oid("1.2.840.10045.4.3.2")), digest: "sha256" },
  secp384r1: { id: der.sequence(der.oid("1.2.840.10045.4.3.3")), digest: "sha384" },
  secp521r1: { id: der.sequence(der.oid("1.2.840.10045.4.3.4")), digest: "sha512" },
  rsa: { id: der.sequence(der.oid("1.2.840.113549.1.1.11"), der.NULL), digest: "sha256" },
  ed25519: { id: der.sequence(der.oid("1.3.101.112")), digest: null },
};

export interface SigningKey {
  readonly key: KeyObject;
  readonly algorithm: Algorithm;
}

/** Undefined for a type of key that cannot sign certificates here. */
export function signingKey(key: KeyObject): SigningKey | undefined {
  const algorithm = ALGORITHMS[key.asymmetricKeyDetails?.namedCurve ?? key.asymmetricKeyType ?? ""];
  return algorithm && { key, algorithm };
}

/** A self-signed CA that can issue only leaves. */
export function authorityCertificate(signer: SigningKey): string {
  const publicKey = publicKeyInfo(signer.key);
  const id = keyId(publicKey);
  // Verifiers look issuers up by name, so the CAs of two proxies in one trust store must not share one.
  const subject = distinguishedName(`Sallyport CA ${id.toString("hex", 0, 6)}`);
  return certificate(signer, {
    issuer: subject,
    subject,
    publicKey,
    lifeMs: AUTHORITY_LIFE_MS,
    extensions: [
      criticalExtension(OID.basicConstraints, der.sequence(der.TRUE, der.integer(Buffer.of(0)))),
      // keyCertSign and cRLSign.
      criticalExtension(OID.keyUsage, der.bits(Buffer.of(0b0000_0110), 1)),
      extension(OID.subjectKeyId, der.octets(id)),
    ],
  });
}

/** Gives the function that certifies `leafKey` for a host. What all leaves share is worked out here, once. */
export function leafIssuer(signer: SigningKey, ca: X509Certificate, leafKey: KeyObject): (host: string) => string {
  const { name: issuer, id: issuerId } = readIssuer(ca);
  const publicKey = publicKeyInfo(leafKey);
  const shared = [
    criticalExtension(OID.basicConstraints, der.sequence()),
    // digitalSignature.
    criticalExtension(OID.keyUsage, der.bits(Buffer.of(0b1000_0000), 7)),
    extension(OID.extendedKeyUsage, der.sequence(OID.serverAuth)),
    extension(OID.subjectKeyId, der.octets(keyId(publicKey))),
    extension(OID.authorityKeyId, der.sequence(der.implicit(0, issuerId))),
  ];
  return (host) =>
    certificate(signer, {
      issuer,
      subject: distinguishedName(host.length <= LONGEST_COMMON_NAME ? host : "Sallyport leaf"),
      publicKey,
      lifeMs: LEAF_LIFE_MS,
      extensions: [...shared, extension(OID.subjectAltName, der.sequence(alternativeName(host)))],
    });
}

interface Fields {
  issuer: der.Value;
  subject: der.Value;
  publicKey: der.Value;
  lifeMs: number;
  extensions: der.Value[];
}

/** RFC 5280, section 4.1. */
function certificate({ key, algorithm }: SigningKey, fields: Fields): string {
  const now = Date.now();
  const signed = der.sequence(
    der.explicit(0, der.integer(Buffer.of(2))),
    der.integer(serialNumber()),
    algorithm.id,
    fields.issuer,
    der.sequence(der.time(now - BACKDATED_MS), der.time(now + fields.lifeMs)),
    fields.subject,
    fields.publicKey,
    der.explicit(3, der.sequence(...fields.extensions)),
  );
  const signature = sign(algorithm.digest, der.encode(signed), key);
  const base64 = der.encode(der.sequence(signed, algorithm.id, der.bits(signature))).toString("base64");
  return `-----BEGIN CERTIFICATE-----\n${base64.replace(/.{1,64}/g, "$&\n")}-----END CERTIFICATE-----\n`;
}

/** The fixed first byte keeps it positive, as Go demands, and minimally encoded, as OpenSSL does. */
function serialNumber(): Buffer {
  return Buffer.concat([Buffer.of(0x40), randomBytes(15)]);
}

/** Verifiers compare both of these as bytes, so they are copied from the CA and not derived again. */
function readIssuer(ca: X509Certificate): { name: der.Value; id: Buffer } {
  const signed = der.members(der.decode(ca.raw))[0] as der.Value;
  const [name, publicKey] = der.members(signed).slice(5) as [der.Value, der.Value];
  const stated = der
    .members(der.members(der.findTagged(signed, 3))[0])
    .map(der.members)
    .find(([id]) => id?.value === OID.subjectKeyId.value)
    ?.at(-1);
  return { name, id: stated ? der.contents(der.decode(der.contents(stated))) : keyId(publicKey) };
}

function distinguishedName(commonName: string): der.Value {
  return der.sequence(
    der.set(der.sequence(OID.organization, der.text("Sallyport"))),
    der.set(der.sequence(OID.commonName, der.text(commonName))),
  );
}

function alternativeName(host: string): der.Value {
  return isAddress(host)
    ? der.implicit(7, Buffer.from(ipaddr.parse(host).toByteArray()))
    : der.implicit(2, Buffer.from(host));
}

function publicKeyInfo(privateKey: KeyObject): der.Value {
  return der.decode(createPublicKey(privateKey).export({ type: "spki", format: "der" }));
}

function keyId(publicKey: der.Value): Buffer {
  return hash("sha256", der.encode(publicKey), "buffer").subarray(0, 20);
}

function extension(id: der.Value, value: der.Value): der.Value {
  return der.sequence(id, der.octets(der.encode(value)));
}

function criticalExtension(id: der.Value, value: der.Value): der.Value {
  return der.sequence(id, der.TRUE, der.octets(der.encode(value)));
}
