import { createHash, createHmac, type BinaryLike } from "node:crypto";
import { formatAuthority } from "../http/authority.ts";
import type { HeaderList } from "../http/headers.ts";
import type { Limits } from "../http/limits.ts";
import type { Request } from "../http/message.ts";
import { hasMarker, percentDecode } from "../http/placeholder.ts";
import { Refused } from "../http/refusal.ts";
import type { Endpoint } from "../policy/policy.ts";
import { AWS_KEYS } from "./credential.ts";
import { ESCAPED, fieldsOf, fromBytes, percentEncode } from "./encoding.ts";
import type { Bound } from "./held.ts";
import * as refusals from "./refusals.ts";
import type { Resolver } from "./resolver.ts";

type Signing = NonNullable<Endpoint["credentials"]["signing"]>;

const HASH_HEADER = "x-amz-content-sha256";
const SIGNATURE_HEADERS = ["authorization", "x-amz-date", "x-amz-security-token", HASH_HEADER];
const UNSIGNED_HEADERS = new Set(["accept-encoding", "amz-sdk-invocation-id", "amz-sdk-request"]);
const UNSIGNED = "UNSIGNED-PAYLOAD";
const UNSIGNED_WITH_TRAILER = "STREAMING-UNSIGNED-PAYLOAD-TRAILER";

/** The access key of a request that an AWS client signed with placeholders. */
export function signedWith(headers: HeaderList): string | undefined {
  const value = headers.get("authorization");
  if (!value?.startsWith("AWS4-HMAC-SHA256 ")) return undefined;
  const accessKey = /\bCredential=([^/,\s]+)/.exec(value)?.[1];
  return accessKey !== undefined && hasMarker(accessKey) ? accessKey : undefined;
}

export function withoutSignature(headers: HeaderList): HeaderList {
  return headers.filter((name) => !SIGNATURE_HEADERS.includes(name));
}

export interface SigningJob {
  readonly accessKey: Bound;
  /** Every credential that is bound to the host. */
  readonly bound: readonly Bound[];
  readonly signing: Signing | undefined;
  /** The client's `x-amz-content-sha256`. */
  readonly claimedHash: string | undefined;
  readonly limits: Limits;
}

/** Signs a request whose own signature has been removed. Throws `Refused`. */
export async function sign(request: Request, job: SigningJob, resolver: Resolver): Promise<Request> {
  const { accessKey, signing } = job;
  resolver.secret(accessKey);
  if (!accessKey.credential.keys.includes(AWS_KEYS.id))
    throw new Refused(refusals.wrongPlace(accessKey, "a signature"));
  if (!signing) {
    throw unsignable(
      "its endpoint does not ask for signing",
      "Add credential_signing: sigv4 and signing_service to it.",
    );
  }
  const region = signing.region ?? regionOf(request.authority.host);
  if (!region) throw unsignable("the host's name has no region", "Add signing_region to the endpoint in the policy.");

  const [{ SignatureV4 }, payload] = await Promise.all([
    import("@smithy/signature-v4"),
    hashPayload(request, signing, job),
  ]);
  if (signing.service === "sts" && !onlyAsksWhoItIs(request, payload.bytes)) {
    throw new Refused(refusals.mintsSecrets(accessKey));
  }
  const isS3 = /^s3(?:$|-|express)/.test(signing.service);
  const signer = new SignatureV4({
    // Read together, after the last wait, so that all three belong to one rotation.
    credentials: awsCredentials(job, resolver),
    region,
    service: signing.service,
    sha256: Sha256,
    uriEscapePath: !isS3,
  });

  const { method, authority, scheme, target, headers } = request;
  const values = headers.names.map((name) => [name, fromBytes(headers.all(name).join(","))]);
  const signed = await signer.sign(
    {
      method,
      protocol: `${scheme}:`,
      hostname: authority.host,
      // S3 signs each segment of a key escaped exactly once. Other services escape the path as sent, again.
      path: isS3
        ? target.path.replace(/[^/]+/g, (part) => percentEncode(percentDecode(part), ESCAPED.query))
        : target.path,
      query: queryOf(target.query),
      headers: { ...Object.fromEntries(values), host: formatAuthority(authority, scheme), [HASH_HEADER]: payload.hash },
    },
    { unsignableHeaders: UNSIGNED_HEADERS },
  );
  resolver.record(accessKey, "header", "signed");
  const withSignature = SIGNATURE_HEADERS.reduce((list, name) => {
    const value = signed.headers[name];
    return value === undefined ? list : list.append(name, value);
  }, headers);
  return { ...request, headers: withSignature, body: payload.body };
}

function awsCredentials(
  { accessKey, bound }: SigningJob,
  resolver: Resolver,
): { accessKeyId: string; secretAccessKey: string; sessionToken?: string } {
  const [secretKey, session] = [AWS_KEYS.secret, AWS_KEYS.session].map((key) =>
    bound.find(({ credential }) => credential.keys.includes(key)),
  );
  if (!secretKey) throw unsignable("no AWS secret key is bound to this endpoint", "Use the aws profile.");
  return {
    accessKeyId: resolver.secret(accessKey).text,
    secretAccessKey: resolver.secret(secretKey).text,
    sessionToken: session?.slot.recent.length ? resolver.secret(session).text : undefined,
  };
}

async function hashPayload(
  { body }: Request,
  { mode }: Signing,
  { claimedHash, limits }: SigningJob,
): Promise<{ hash: string; body: Request["body"]; bytes?: Buffer }> {
  const claim = claimedHash?.toUpperCase();
  if (claim?.startsWith("STREAMING-")) {
    // The body is framed for this very value, so nothing else can be signed in its place.
    if (claim === UNSIGNED_WITH_TRAILER && mode !== "sigv4:body") return { hash: claim, body };
    const hint = "Turn off chunked signing in the client. For unsigned chunks, use credential_signing: sigv4.";
    throw unsignable("its body is in signed or streamed chunks", hint);
  }
  const asksUnsigned = claim === undefined ? body.length === undefined : claim === UNSIGNED;
  if (mode === "sigv4:no_body" || (mode === "sigv4" && asksUnsigned)) return { hash: UNSIGNED, body };

  const collected = await body.collect(limits.signed_body_bytes);
  if (collected.kind === "whole") {
    return { hash: createHash("sha256").update(collected.bytes).digest("hex"), ...collected };
  }
  // The origin checks a stated hash against the body, so a large upload can stream under the client's own.
  if (mode === "sigv4" && claim !== undefined && /^[\dA-F]{64}$/.test(claim)) {
    return { hash: claim.toLowerCase(), body: collected.body };
  }
  throw new Refused(refusals.bodyTooLarge("hash for its signature", limits, "signed_body_bytes"));
}

/** Nearly every other STS action answers with new keys. */
function onlyAsksWhoItIs({ target, headers }: Request, body: Buffer | undefined): boolean {
  if (!body || headers.has("x-amz-target")) return false;
  const fields = fieldsOf(`${target.query ?? ""}&${body.toString("latin1")}`).filter(({ text }) => text !== "");
  return fields.every(({ text }) => /^(?:Action=GetCallerIdentity|Version=[\d-]+)$/.test(text));
}

function regionOf(host: string): string | undefined {
  const label = /\.([a-z\d-]+)(?:\.dualstack)?\.amazonaws\.com(?:\.cn)?$/.exec(host)?.[1];
  return label !== undefined && /-\d/.test(label) ? label : undefined;
}

function queryOf(query: string | undefined): Record<string, string[]> {
  const parameters = new Map<string, string[]>();
  for (const { text, name, value } of fieldsOf(query ?? "")) {
    if (text === "") continue;
    const values = parameters.get(fromBytes(name)) ?? [];
    values.push(fromBytes(percentDecode(value)));
    parameters.set(fromBytes(name), values);
  }
  return Object.fromEntries(parameters);
}

function unsignable(why: string, hint: string): Refused {
  return new Refused(refusals.unsignable(why, hint));
}

/** The signer's hash interface. Given a key, it is an HMAC. */
class Sha256 {
  readonly #hash: { update(data: BinaryLike): unknown; digest(): Buffer };

  constructor(key?: string | ArrayBuffer | ArrayBufferView) {
    this.#hash = key === undefined ? createHash("sha256") : createHmac("sha256", key as BinaryLike);
  }

  update(data: string | ArrayBuffer | ArrayBufferView): void {
    this.#hash.update(data as BinaryLike);
  }

  digest(): Promise<Uint8Array> {
    return Promise.resolve(this.#hash.digest());
  }
}
