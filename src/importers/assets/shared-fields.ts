// Fields that the ProjectDiscovery tools have in common.
import { invalidInput } from '../../primitives/errors.js';
import { type Location, normalizeHost, parseLocation } from '../../primitives/hosts.js';
import { distinct, excerpt, type JsonObject } from '../../primitives/text.js';
import { parseTimestamp } from '../../primitives/time.js';
import { memberNamed } from '../../primitives/vocabulary.js';
import { asAddress, asBoolean, asFreeForm, asList, asObject, asText, omitKeys } from '../fields.js';
import { maskWithin } from '../mask-credentials.js';
import { maskUrls } from '../mask-parameters.js';
import {
  type AssetFacts,
  type AutonomousSystem,
  type Certificate,
  type Service,
  type Transport,
  TRANSPORTS,
} from './asset-record.js';

/** The location in the first of these values that is there. */
export function requireLocation(...values: unknown[]): Location {
  const text = values.map(asText).find((value) => value !== undefined);
  if (text === undefined) throw invalidInput('no field names a host');
  const location = parseLocation(text);
  if (!location) throw invalidInput(`${excerpt(maskUrls(text))} is not a host or a URL`);
  return location;
}

export function readAddresses(...values: unknown[]): string[] | undefined {
  const addresses = distinct(values.flatMap((value) => asList(value, asAddress) ?? []));
  // Resolvers shuffle their answers, and a new order is no news.
  return addresses.length > 0 ? addresses.toSorted() : undefined;
}

/** Undefined for a protocol without ports, like ICMP. */
export function readTransport(value: unknown): Transport | undefined {
  return memberNamed(TRANSPORTS, typeof value === 'string' && value !== '' ? value : 'tcp');
}

/** As in `OpenSSH:9.6`. */
function technologyOf({ product, version }: Service): string | undefined {
  return product && version ? `${product}:${version}` : product;
}

/** What a service's software says about its asset. */
export function softwareOf(service: Service): Pick<AssetFacts, 'technologies' | 'cpes'> {
  const technology = technologyOf(service);
  return { technologies: technology === undefined ? undefined : [technology], cpes: service.cpes };
}

export function readNames(value: unknown): string[] | undefined {
  const names = asList(value, (item) => normalizeHost(asText(item) ?? '') ?? asText(item)?.toLowerCase());
  return names && distinct(names);
}

/** httpx writes these keys with underscores, dnsx with hyphens. */
export function readAutonomousSystem(value: unknown): AutonomousSystem | undefined {
  const asn = asFreeForm(value);
  if (!asn) return undefined;
  return {
    number: asText(asn.as_number ?? asn['as-number']),
    name: asText(asn.as_name ?? asn['as-name']),
    country: asText(asn.as_country ?? asn['as-country']),
    ranges: asList(asn.as_range ?? asn['as-range'], asText) ?? [],
  };
}

function asInstant(value: unknown): string | undefined {
  return parseTimestamp(asText(value) ?? '')?.toISOString();
}

function joined(value: unknown): string | undefined {
  return asList(value, asText)?.join(', ') || undefined;
}

export const CERTIFICATE_KEYS = [
  ...'serial subject_cn subject_an subject_org issuer_org not_before not_after'.split(' '),
  ...'expired self_signed mismatched revoked untrusted'.split(' '),
];

/** In tlsx's keys, or those of httpx's older `tls-grab`. The tools leave out a flag that is false. */
export function readCertificate(value: unknown): Certificate | undefined {
  const tls = asObject(value);
  if (![...CERTIFICATE_KEYS, 'common_name', 'dns_names'].some((key) => key in tls)) return undefined;
  return {
    serialNumber: asText(tls.serial),
    subjectCommonName: joined(tls.subject_cn ?? tls.common_name),
    subjectAlternativeNames: asList(tls.subject_an ?? tls.dns_names, asText) ?? [],
    subjectOrganization: joined(tls.subject_org ?? tls.organization),
    issuerOrganization: joined(tls.issuer_org ?? tls.issuer_organization),
    notBefore: asInstant(tls.not_before),
    notAfter: asInstant(tls.not_after),
    isExpired: asBoolean(tls.expired) ?? false,
    isSelfSigned: asBoolean(tls.self_signed) ?? false,
    isMismatched: asBoolean(tls.mismatched) ?? false,
    isRevoked: asBoolean(tls.revoked) ?? false,
    isUntrusted: asBoolean(tls.untrusted) ?? false,
  };
}

/** Makes a reader of everything in a record but these keys. */
export function detailsWithout(...keys: string[]): (record: JsonObject) => JsonObject | undefined {
  const omitted = new Set(['timestamp', ...keys.flatMap((list) => list.split(' '))]);
  return (record) => {
    const details = asFreeForm(omitKeys(record, omitted));
    return details && maskWithin(details, maskUrls);
  };
}
