import { sql, type Sql, TEAM } from '../../db/sql.js';
import { invalidInput } from '../../primitives/errors.js';
import { normalizeCidr, normalizeHost } from '../../primitives/hosts.js';
import { excerpt } from '../../primitives/text.js';
import { DAY_MS } from '../../primitives/time.js';
import type { AssetType } from '../../primitives/vocabulary.js';
import {
  type Conditions,
  containsLowerCase,
  endpointConditions,
  type EndpointFields,
  equalsAny,
  is,
  overlaps,
  type TimeRange,
  within,
} from '../lists/conditions.js';
import { queryCondition } from '../lists/query-conditions.js';
import { ASSET_VOCABULARY, resolvesInto, runsTechnology } from './asset-query.js';

export interface AssetFields extends EndpointFields {
  types: AssetType[];
  ips: string[];
  cnames: string[];
  technologies: string[];
  statusCodes: number[];
  contentLengths: number[];
  titles: string[];
  webservers: string[];
  favicons: string[];
  search: string;
  query: string;
  enumerationId: string;
  hasTechnologies: boolean;
  hasFavicon: boolean;
  hasScreenshot: boolean;
  isAddress: boolean;
  seenWithinDays: number;
  certificateExpires: TimeRange;
  certificateExpiresWithinDays: number;
}

function requireRange(text: string): string {
  const range = normalizeCidr(text);
  if (!range) throw invalidInput(`${excerpt(text)} is not an IP address or a CIDR range.`, 'ips');
  return range;
}

const MOST_DAYS = 36_500;

function daysFromNow(days: number, sign: 1 | -1, param: string): Date {
  if (days < 1 || days > MOST_DAYS) throw invalidInput(`${param} must be from 1 to ${MOST_DAYS}.`, param);
  return new Date(Date.now() + sign * days * DAY_MS);
}

export const CERTIFICATE_EXPIRY: Sql = sql`(a.tls->>'notAfter')::timestamptz`;

export function inEnumeration(enumerationId: Sql): Sql {
  return sql`EXISTS (
    SELECT 1 FROM enumeration_asset e
    WHERE e.team_id = ${TEAM} AND e.enumeration_id = ${enumerationId} AND e.asset_id = a.id)`;
}

/** Over the table `asset a`. */
export const ASSET_CONDITIONS: Conditions<AssetFields> = {
  ...endpointConditions(sql`a`),
  types: (types) => sql`a.type = ANY(${types}::asset_type[])`,
  ips: (texts) => resolvesInto(texts.map(requireRange)),
  query: (text) => queryCondition(text, ASSET_VOCABULARY),
  cnames: (names) =>
    overlaps(
      sql`a.cnames`,
      names.map((name) => normalizeHost(name) ?? name),
    ),
  technologies: runsTechnology,
  statusCodes: (codes) => sql`a.status_code = ANY(${codes}::int[])`,
  contentLengths: (lengths) => sql`a.content_length = ANY(${lengths}::float8[])`,
  titles: (titles) => equalsAny(sql`a.title`, titles),
  webservers: (names) => equalsAny(sql`a.webserver`, names),
  favicons: (hashes) => equalsAny(sql`a.favicon`, hashes),
  search: (text) => containsLowerCase(sql`a.name`, text),
  enumerationId: (enumerationId) => inEnumeration(sql`${enumerationId}`),
  hasTechnologies: (hasAny) => is(sql`a.technologies <> '{}'`, hasAny),
  hasFavicon: (hasOne) => is(sql`a.favicon IS NOT NULL`, hasOne),
  hasScreenshot: (hasOne) => is(sql`a.screenshot_path IS NOT NULL`, hasOne),
  isAddress: (isAddress) => is(sql`a.is_address`, isAddress),
  seenWithinDays: (days) => sql`a.last_seen_at >= ${daysFromNow(days, -1, 'seenWithinDays')}`,
  certificateExpires: (range) => within(CERTIFICATE_EXPIRY, range),
  certificateExpiresWithinDays: (days) =>
    within(CERTIFICATE_EXPIRY, {
      from: new Date(),
      to: daysFromNow(days, 1, 'certificateExpiresWithinDays'),
    }),
};
