import { visibleRows } from '../../db/shared-tables.js';
import { anyOf, sql, type Sql, TEAM } from '../../db/sql.js';
import { groupBy } from '../../primitives/collections.js';
import { normalizeCidr } from '../../primitives/hosts.js';
import { distinct, lowerCased, withoutVersion } from '../../primitives/text.js';
import { newSince } from '../../primitives/time.js';
import { ASSET_TYPES } from '../../primitives/vocabulary.js';
import { endpointConditions, overlaps } from '../lists/conditions.js';
import {
  alternativesOf,
  booleanField,
  dateField,
  keywordField,
  keywordsField,
  numberField,
  type QueryField,
  type QueryVocabulary,
  rankedField,
  refuseTerm,
  textField,
} from '../lists/query-conditions.js';
import { IS_LIVE } from './finding-conditions.js';

/** How every address in a range starts: `10.1.` for `10.1.16.0/20`, and nothing for IPv6. */
function leadingOctets(range: string): string {
  const wholeOctets = Math.floor(Number(range.split('/')[1]) / 8);
  return (range.match(/\d+\./gy) ?? []).slice(0, wholeOctets).join('');
}

const MAX_RANGES_TRIED_IN_TURN = 20;

/** An address is cut to each prefix length and looked up in a hash, so its time does not grow with the list. */
function resolvesIntoMany(ranges: string[]): Sql {
  const isWithin = [...groupBy(ranges, (range) => Number(range.split('/')[1]))].map(
    ([bits, alike]) =>
      sql`set_masklen(address, least(${bits}::int, masklen(address))) = ANY(${alike}::inet[]::cidr[])`,
  );
  return sql`EXISTS (
    SELECT 1 FROM (SELECT split_part(ip, '%', 1)::cidr AS address FROM unnest(a.ips) ip OFFSET 0) known
    WHERE ${anyOf(isWithin)})`;
}

export function resolvesInto(ranges: string[]): Sql {
  if (ranges.every((range) => /^[\d.]+\/32$/.test(range)))
    return overlaps(
      sql`a.ips`,
      ranges.map((range) => range.replace('/32', '')),
    );
  if (ranges.length > MAX_RANGES_TRIED_IN_TURN) return resolvesIntoMany(ranges);
  // An address's first characters rule most assets out, and most have only one.
  const starts = distinct(ranges.map(leadingOctets));
  return sql`CASE WHEN CASE cardinality(a.ips) WHEN 0 THEN FALSE WHEN 1 THEN a.ips[1] ^@ ANY(${starts}::text[])
      ELSE array_to_string(a.ips, ' ') LIKE ANY(${starts.map((start) => `%${start}%`)}::text[]) END
    THEN any_address_within(a.ips, ${ranges}::inet[]) ELSE FALSE END`;
}

/** A version stands for those within it too: `nginx:1.25` is 1.25.3, but not 1.250. */
export function runsTechnology(names: string[]): Sql {
  const versioned = lowerCased(names).filter((name) => /:[^:]*\d$/.test(name));
  const isExact = overlaps(sql`a.technology_keys`, names);
  if (versioned.length === 0) return isExact;
  const lengths = distinct(versioned.map((name) => Array.from(name).length));
  // The first test is for the index.
  return sql`(${isExact} OR ${overlaps(sql`a.technology_keys`, versioned.map(withoutVersion))} AND EXISTS (
    SELECT 1 FROM unnest(a.technology_keys) known, unnest(${lengths}::int[]) size
    WHERE left(known, size) = ANY(${versioned}::text[]) AND substr(known, size + 1, 1) !~ '[0-9]'))`;
}

const technologies: QueryField = (term) =>
  /[*?]/.test(term.text) || term.comparison
    ? keywordsField(sql`a.technology_keys`)(term)
    : runsTechnology(alternativesOf(term));

const ip: QueryField = (term) =>
  /[*?]/.test(term.text) || term.comparison
    ? keywordsField(sql`a.ips`)(term)
    : resolvesInto(
        alternativesOf(term).map(
          (text) => normalizeCidr(text) ?? refuseTerm(term, 'an address or a CIDR range'),
        ),
      );

const domain: QueryField = (term) =>
  anyOf([
    keywordField(sql`a.domain`)(term),
    endpointConditions(sql`a`).domains(alternativesOf(term)) ?? sql`FALSE`,
  ]);

/** An internationalised name is found in its ASCII form and in Unicode. */
function inEitherSpelling(field: (column: Sql) => QueryField, ascii: Sql, unicode: Sql): QueryField {
  return (term) =>
    anyOf([field(ascii)(term), field(unicode)({ ...term, text: term.text.normalize().toLowerCase() })]);
}

const inEnumeration =
  (field: QueryField): QueryField =>
  (term) =>
    sql`EXISTS (
    SELECT 1 FROM enumeration_asset e JOIN enumeration run ON run.team_id = e.team_id AND run.id = e.enumeration_id
    WHERE e.team_id = ${TEAM} AND e.asset_id = a.id AND ${field(term)})`;

/** All that a bare word is looked for in, written as its index has it. */
export const ASSET_TEXT: Sql = sql`asset_text(a.name, a.unicode_name, a.title, a.webserver, a.technologies, a.labels)`;

const tls = (key: string): Sql => sql`(a.tls->>${key})`;
const listIn = (json: Sql): Sql => sql`ARRAY(SELECT jsonb_array_elements_text(${json}))`;

/** Over `asset a`, by the names of the REST record. `body` is left out: viewers may not read it, even by guessing. */
export const ASSET_VOCABULARY: QueryVocabulary = {
  bare: textField(ASSET_TEXT),
  fields: {
    id: numberField(sql`a.number`),
    name: inEitherSpelling(textField, sql`a.name`, sql`a.unicode_name`),
    host: inEitherSpelling(keywordField, sql`a.host`, sql`split_part(a.unicode_name, ':', 1)`),
    port: (term) => sql`(a.port <> 0 AND ${numberField(sql`a.port`)(term)})`,
    type: rankedField(sql`a.type`, ASSET_TYPES),
    domain,
    domain_name: keywordField(sql`a.domain`),
    ip,
    cname: keywordsField(sql`a.cnames`),
    labels: keywordsField(sql`a.labels`),
    status_code: numberField(sql`a.status_code`),
    chain_status_codes: keywordsField(sql`a.chain_status_codes::text[]`),
    content_length: numberField(sql`a.content_length`),
    title: textField(sql`a.title`),
    technologies,
    webserver: textField(sql`a.webserver`),
    method: keywordField(sql`a.method`),
    redirect_location: textField(sql`a.redirect_location`),
    favicon: keywordField(sql`a.favicon`),
    screenshot_path: textField(sql`a.screenshot_path`),
    cdn_name: keywordField(sql`a.cdn_name`),
    source: keywordsField(sql`a.sources`),
    source_type: keywordField(sql`a.last_tool`),
    // No `enumeration_id`: a group's id would match nothing here, and its negation everything.
    enumeration_name: inEnumeration(textField(sql`run.name`)),
    vulnerabilities: numberField(
      sql`(SELECT count(*) FROM finding f WHERE ${visibleRows('finding', 'f')} AND f.host = a.host AND f.port = a.port AND ${IS_LIVE})`,
    ),
    is_new: (term) => booleanField(sql`a.first_seen_at >= ${newSince()}`)(term),
    is_missing: booleanField(sql`a.missing_since IS NOT NULL`),
    missing_since: dateField(sql`a.missing_since`),
    created_at: dateField(sql`a.first_seen_at`),
    last_seen_at: dateField(sql`a.last_seen_at`),
    updated_at: dateField(sql`a.updated_at`),
    'asn.as_number': keywordField(sql`(a.asn->>'number')`),
    'asn.as_name': textField(sql`(a.asn->>'name')`),
    'asn.as_country': keywordField(sql`(a.asn->>'country')`),
    'asn.as_range': keywordsField(listIn(sql`a.asn->'ranges'`)),
    tls_serial_number: keywordField(tls('serialNumber')),
    tls_subject_cn: keywordField(tls('subjectCommonName')),
    tls_subject_an: keywordsField(listIn(sql`a.tls->'subjectAlternativeNames'`)),
    tls_subject_org: textField(tls('subjectOrganization')),
    tls_issuer_org: textField(tls('issuerOrganization')),
    tls_not_before: dateField(sql`${tls('notBefore')}::timestamptz`),
    tls_not_after: dateField(sql`${tls('notAfter')}::timestamptz`),
    tls_expired: booleanField(sql`${tls('isExpired')}::boolean`),
    tls_self_signed: booleanField(sql`${tls('isSelfSigned')}::boolean`),
    tls_mismatched: booleanField(sql`${tls('isMismatched')}::boolean`),
    tls_revoked: booleanField(sql`${tls('isRevoked')}::boolean`),
    tls_untrusted: booleanField(sql`${tls('isUntrusted')}::boolean`),
  },
};
