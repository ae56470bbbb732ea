import { createHash, X509Certificate } from 'node:crypto';
import { type DetailedPeerCertificate, rootCertificates } from 'node:tls';
import { isAddress } from '../../primitives/hosts.js';
import { distinct } from '../../primitives/text.js';

export type Summary = Record<string, string | string[] | Record<string, string> | boolean | undefined>;

const AUTHORITY_KEY_ID = Buffer.from('0603551d23', 'hex');

const STANDARD_ATTRIBUTE = /^(?:CN|serialNumber|C|L|ST|street|O|OU|postalCode)=/;

let trustedRoots: Set<string> | undefined;

/** Whether the chain, which Node completes from its own roots, ends in one of them. */
function endsInTrustedRoot(leaf: DetailedPeerCertificate): boolean {
  trustedRoots ??= new Set(rootCertificates.map((pem) => pem.replaceAll(/-----.*?-----|\s/g, '')));
  const seen = new Set<DetailedPeerCertificate>();
  for (
    let link: DetailedPeerCertificate | undefined = leaf;
    link && !seen.has(link);
    link = link.issuerCertificate
  ) {
    if (trustedRoots.has(link.raw.toString('base64'))) return true;
    seen.add(link);
  }
  return false;
}

function nameFields(prefix: string, name: string | undefined): Summary {
  const parts = name?.split('\n') ?? [];
  const valuesOf = (key: string): string[] =>
    parts
      .filter((part) => part.startsWith(key))
      .map((part) => part.slice(key.length).replaceAll(/\\(.)/g, '$1'));
  return {
    // The scanner repeats the other attributes, such as emailAddress, at the end.
    [`${prefix}_dn`]: [...parts.filter((part) => !STANDARD_ATTRIBUTE.test(part)), ...parts]
      .toReversed()
      .join(', '),
    [`${prefix}_cn`]: valuesOf('CN=').at(-1),
    [`${prefix}_org`]: valuesOf('O='),
  };
}

function isoTime(text: string): string {
  return new Date(text).toISOString().replace('.000', '');
}

/** The certificate's fields, under the names that templates use. */
export function summarizeCertificate(peer: DetailedPeerCertificate, host: string): Summary {
  const certificate = new X509Certificate(peer.raw);
  const subject = nameFields('subject', certificate.subject);
  const alternativesOf = (kind: string): string[] =>
    (certificate.subjectAltName ?? '')
      .split(', ')
      .flatMap((name) => (name.startsWith(kind) ? name.slice(kind.length) : []));
  const alternatives = alternativesOf('DNS:');
  const names = [subject.subject_cn, ...alternatives].filter((name) => typeof name === 'string');
  return {
    ...subject,
    ...nameFields('issuer', certificate.issuer),
    subject_an: alternatives,
    emails: alternativesOf('email:'),
    fingerprint_hash: Object.fromEntries(
      ['md5', 'sha1', 'sha256'].map((name) => [name, createHash(name).update(peer.raw).digest('hex')]),
    ),
    domains: distinct(names.map((name) => name.replace(/^\*\./, ''))),
    serial: certificate.serialNumber.replaceAll(/..(?=.)/g, '$&:'),
    not_before: isoTime(certificate.validFrom),
    not_after: isoTime(certificate.validTo),
    expired: Date.parse(certificate.validTo) < Date.now(),
    // The scanner also calls a certificate self-signed if it names no authority key, or has no DNS name.
    self_signed:
      certificate.subject === certificate.issuer ||
      !peer.raw.includes(AUTHORITY_KEY_ID) ||
      alternatives.length === 0,
    mismatched: !(isAddress(host)
      ? certificate.checkIP(host)
      : certificate.checkHost(host, { subject: 'always' })),
    untrusted: !endsInTrustedRoot(peer),
    wildcard_certificate: names.some((name) => name.includes('*.')),
  };
}
