import { X509Certificate } from "node:crypto";

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g;

/** Every certificate in the text, and nothing else: a private key in the same file must never be published. */
export function readCertificates(text: string, file: string): X509Certificate[] {
  const blocks = text.match(CERTIFICATE) ?? [];
  if (blocks.length === 0) {
    throw new Error(`${file} holds no PEM certificate; if it is DER, convert it with "openssl x509 -inform der"`);
  }
  if (blocks.length < text.split("-----BEGIN CERTIFICATE-----").length - 1) {
    throw new Error(`${file} holds a certificate that is cut short`);
  }
  return blocks.map((block, index) => {
    try {
      return new X509Certificate(block);
    } catch (cause) {
      throw new Error(`certificate ${index + 1} in ${file} is damaged`, { cause });
    }
  });
}

export function writeCertificates(certificates: readonly X509Certificate[]): string {
  return certificates.map((certificate) => certificate.toString()).join("");
}
