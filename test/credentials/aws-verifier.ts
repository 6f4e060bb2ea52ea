import { createHash, createHmac } from "node:crypto";

const sha256 = (data: string | Buffer) => createHash("sha256").update(data).digest("hex");
const escape = (text: string) =>
  encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);

export interface Received {
  method: string;
  target: string;
  headers: Record<string, string>;
  body: string | Buffer;
}

/** Checks a signature as AWS does, sharing no code with the signer. Gives what it was signed as, or throws. */
export function verifySignature({ method, target, headers, body }: Received, secretKey: string) {
  const parts = /^AWS4-HMAC-SHA256 Credential=([^/]+)\/(\S+), SignedHeaders=(\S+), Signature=(\w+)$/.exec(
    headers.authorization,
  );
  if (!parts) throw new Error("not signed");
  const [, accessKey, scope, signed, signature] = parts;
  const [, region, service] = scope.split("/");
  const [path, query = ""] = target.split("?");
  const payload = headers["x-amz-content-sha256"];
  if (!payload.includes("UNSIGNED") && payload !== sha256(body)) throw new Error("the body does not match its hash");
  const names = signed.split(";");
  const unsigned = Object.keys(headers).find((name) => /^(?:host$|x-amz-)/.test(name) && !names.includes(name));
  if (unsigned) throw new Error(`${unsigned} is not signed`);

  const canonical = [
    method,
    path.replace(/[^/]+/g, (segment) => escape(service === "s3" ? decodeURIComponent(segment) : segment)),
    [...new URLSearchParams(query)]
      .map((pair) => pair.map(escape).join("\0"))
      .sort()
      .join("&")
      .replaceAll("\0", "="),
    ...names.map((name) => `${name}:${Buffer.from(headers[name], "latin1").toString().trim().replace(/ +/g, " ")}`),
    "",
    signed,
    payload,
  ].join("\n");
  const toSign = ["AWS4-HMAC-SHA256", headers["x-amz-date"], scope, sha256(canonical)].join("\n");
  const expected = [...scope.split("/"), toSign].reduce(
    (key, part) => createHmac("sha256", key).update(part).digest(),
    Buffer.from(`AWS4${secretKey}`),
  );
  if (expected.toString("hex") !== signature) throw new Error("the signature does not match");
  return { accessKey, region, service, payload, sessionToken: headers["x-amz-security-token"] };
}
