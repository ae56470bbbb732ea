import { X509Certificate } from 'node:crypto';
import { type DetailedPeerCertificate, rootCertificates } from 'node:tls';
import { isAddress } from '../../primitives/hosts.js';
import { distinct } from '../../primitives/text.js';

export type Summary = Record<string, string | string[] | boolean | undefined>;

const AUTHORITY_KEY_ID = Buffer.from('0603551d23', 'hex');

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
    [`${prefix}_dn`]: parts.toReversed().join(', '),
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
  const alternatives = (certificate.subjectAltName ?? '')
    .split(', ')
    .flatMap((name) => /^DNS:(.*)/.exec(name)?.[1] ?? []);
  const names = [subject.subject_cn, ...alternatives].filter((name) => typeof name === 'string');
  return {
    ...subject,
    ...nameFields('issuer', certificate.issuer),
    subject_an: alternatives,
    domains: distinct(names.map((name) => name.replace(/^\*\./, ''))),
    serial: certificate.serialNumber.replaceAll(/..(?=.)/g, '$&:'),
    not_before: isoTime(certificate.validFrom),
    not_after: isoTime(certificate.validTo),
    expired: Date.parse(certificate.validTo) < Date.now(),
    // The scanner also calls a certificate self-signed if it names no authority key.
    self_signed: certificate.subject === certificate.issuer || !peer.raw.includes(AUTHORITY_KEY_ID),
    mismatched: !(isAddress(host)
      ? certificate.checkIP(host)
      : certificate.checkHost(host, { subject: 'always' })),
    untrusted: !endsInTrustedRoot(peer),
    wildcard_certificate: names.some((name) => name.includes('*.')),
  };
}
