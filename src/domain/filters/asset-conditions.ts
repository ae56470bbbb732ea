import { allOf, anyOf, sql, type Sql, TEAM } from '../../db/sql.js';
import { invalidInput } from '../../primitives/errors.js';
import { normalizeCidr, normalizeHost } from '../../primitives/hosts.js';
import { excerpt, lowerCased } from '../../primitives/text.js';
import { DAY_MS } from '../../primitives/time.js';
import type { AssetType, Criticality } from '../../primitives/vocabulary.js';
import {
  containsLowerCase,
  endpointConditions,
  equalsAny,
  is,
  isAscii,
  overlaps,
  type TimeRange,
  within,
} from '../lists/conditions.js';
import { byText, TEXT_KEY_LENGTH } from '../lists/list.js';
import { queryCondition } from '../lists/query-conditions.js';
import { ASSET_TEXT, ASSET_VOCABULARY, resolvesInto, runsTechnology } from './asset-query.js';

function requireRange(text: string): string {
  const range = normalizeCidr(text);
  if (!range) throw invalidInput(`${excerpt(text)} is not an IP address or a CIDR range.`, 'ips');
  return range;
}

const MAX_DAYS = 36_500;

function daysFromNow(days: number, sign: 1 | -1, param: string): Date {
  if (days < 1 || days > MAX_DAYS) throw invalidInput(`${param} must be from 1 to ${MAX_DAYS}.`, param);
  return new Date(Date.now() + sign * days * DAY_MS);
}

export const CERTIFICATE_EXPIRY: Sql = sql`(a.tls->>'notAfter')::timestamptz`;

export function inEnumeration(enumerationId: Sql): Sql {
  return sql`EXISTS (
    SELECT 1 FROM enumeration_asset e
    WHERE e.team_id = ${TEAM} AND e.enumeration_id = ${enumerationId} AND e.asset_id = a.id)`;
}

// In both of these, the test that only an ASCII text gets follows from the other, and is there for an index.
function hasInName(text: string): Sql {
  const isInName = anyOf([
    containsLowerCase(sql`a.name`, text),
    containsLowerCase(sql`a.unicode_name`, text.normalize()),
  ]);
  return isAscii(text) ? allOf([isInName, containsLowerCase(ASSET_TEXT, text)]) : isInName;
}

function hasTitle(titles: string[]): Sql {
  const isOne = equalsAny(sql`a.title`, titles);
  if (!titles.every(isAscii)) return isOne;
  const keys = lowerCased(titles).map((title) => title.slice(0, TEXT_KEY_LENGTH));
  return allOf([isOne, sql`${byText(sql`a.title`).expression} = ANY(${keys}::text[])`]);
}

/** Over the table `asset a`. */
export const ASSET_CONDITIONS = {
  ...endpointConditions(sql`a`),
  types: (types: AssetType[]) => sql`a.type = ANY(${types}::asset_type[])`,
  criticalities: (levels: Criticality[]) => sql`a.criticality = ANY(${levels}::criticality[])`,
  ips: (texts: string[]) => resolvesInto(texts.map(requireRange)),
  query: (text: string) => queryCondition(text, ASSET_VOCABULARY),
  cnames: (names: string[]) =>
    overlaps(
      sql`a.cnames`,
      names.map((name) => normalizeHost(name) ?? name),
    ),
  technologies: runsTechnology,
  statusCodes: (codes: number[]) => sql`a.status_code = ANY(${codes}::int[])`,
  contentLengths: (lengths: number[]) => sql`a.content_length = ANY(${lengths}::float8[])`,
  titles: hasTitle,
  webservers: (names: string[]) => equalsAny(sql`a.webserver`, names),
  favicons: (hashes: string[]) => equalsAny(sql`a.favicon`, hashes),
  search: hasInName,
  enumerationId: (enumerationId: string) => inEnumeration(sql`${enumerationId}`),
  hasTechnologies: (hasAny: boolean) => is(sql`a.technologies <> '{}'`, hasAny),
  hasFavicon: (hasOne: boolean) => is(sql`a.favicon IS NOT NULL`, hasOne),
  hasScreenshot: (hasOne: boolean) => is(sql`a.screenshot_path IS NOT NULL`, hasOne),
  isAddress: (isAddress: boolean) => is(sql`a.is_address`, isAddress),
  isRetired: (isRetired: boolean) => is(sql`a.retired_at IS NOT NULL`, isRetired),
  isMissing: (isMissing: boolean) => is(sql`a.missing_since IS NOT NULL`, isMissing),
  seenWithinDays: (days: number) => sql`a.last_seen_at >= ${daysFromNow(days, -1, 'seenWithinDays')}`,
  certificateExpires: (range: TimeRange) => within(CERTIFICATE_EXPIRY, range),
  certificateExpiresWithinDays: (days: number) =>
    within(CERTIFICATE_EXPIRY, {
      from: new Date(),
      to: daysFromNow(days, 1, 'certificateExpiresWithinDays'),
    }),
};
