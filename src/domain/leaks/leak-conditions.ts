import type { LeakStatus } from '../../db/generated/prisma/client.js';
import { anyOf, escapeLike, sql, type Sql } from '../../db/sql.js';
import { readLogin } from '../../importers/leaks/login-and-site.js';
import { invalidInput } from '../../primitives/errors.js';
import { normalizeDomain } from '../../primitives/scope.js';
import { excerpt } from '../../primitives/text.js';
import {
  compileFilter,
  contains,
  equalsAny,
  type FilterOf,
  is,
  lowerCaseSet,
  type TimeRange,
  within,
} from '../lists/conditions.js';

export const MASKED = '***MASKED***';

export type LeakFilter = FilterOf<typeof LEAK_CONDITIONS>;

export function requireDomain(text: string): string {
  const domain = normalizeDomain(text.trim().replace(/^@/, ''));
  if (!domain) throw invalidInput(`${excerpt(text)} is not a domain like example.com.`, 'domain');
  return domain;
}

export const bareLogin = (text: string): string => readLogin(text.trim()).username;

function under(column: Sql, texts: string[]): Sql {
  const domains = texts.map(requireDomain);
  return anyOf([
    sql`${column} = ANY(${domains}::text[])`,
    sql`${column} LIKE ANY(${domains.map((domain) => `%.${escapeLike(domain)}`)}::text[])`,
  ]);
}

export const loginIsUnder = (domains: string[]): Sql => under(sql`l.login_domain`, domains);
export const urlIsUnder = (domains: string[]): Sql => under(sql`l.url_host`, domains);

const SEARCHED_TEXT = sql`concat_ws(chr(31), l.url, l.username, l.device_ip, l.host_username, l.os, l.malware_path,
  l.country, l.hardware_id, l.hostname, l.source)`;
const SEARCHED_DATE = sql`to_char(l.logged_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"')`;
const PART_OF_A_DATE = /^\s*[\d:TZ-]+\s*$/i;

/** As it is indexed. */
export const LOGGED_AT: Sql = sql`coalesce(l.logged_at, '-infinity')`;

/** Over the table `leak l`. */
const LEAK_CONDITIONS = {
  ids: (ids: string[]) => sql`l.id = ANY(${ids}::text[])`,
  statuses: (statuses: LeakStatus[]) => sql`l.status = ANY(${statuses}::leak_status[])`,
  usernames(names: string[]) {
    const logins = names.map(bareLogin);
    // The first test is for the index.
    return sql`left(lower(l.username), 200) COLLATE "C" = ANY(ARRAY(
      SELECT left(login, 200) FROM (${lowerCaseSet(logins)}) logins (login))) AND ${equalsAny(sql`l.username`, logins)}`;
  },
  domains: (domains: string[]) => anyOf([loginIsUnder(domains), urlIsUnder(domains)]),
  loginDomains: loginIsUnder,
  urlDomains: urlIsUnder,
  countries: (countries: string[]) => equalsAny(sql`l.country`, countries),
  sources: (sources: string[]) => equalsAny(sql`l.source`, sources),
  hasDevice: (hasOne: boolean) => is(sql`l.device_key IS NOT NULL`, hasOne),
  // An id and a status match only whole: any short text is within some id, and "fixed" is within "unfixed".
  search: (text: string) =>
    anyOf([
      contains(SEARCHED_TEXT, text),
      ...(PART_OF_A_DATE.test(text) ? [contains(SEARCHED_DATE, text)] : []),
      sql`l.id = ${text.trim().toLowerCase()}`,
      ...(/^\s*(?:un)?fixed\s*$/i.test(text) ? [sql`l.status = ${text.trim().toUpperCase()}`] : []),
    ]),
  logged(range: TimeRange) {
    const isWithin = within(LOGGED_AT, range);
    return isWithin && sql`${isWithin} AND l.logged_at IS NOT NULL`;
  },
  imported: (range: TimeRange) => within(sql`l.created_at`, range),
};

export function leakConditions(filter: LeakFilter): Sql[] {
  return compileFilter(LEAK_CONDITIONS, filter);
}

/** A filter as the audit log may keep it. Someone may well search for a password, or paste one after a login. */
export function withoutPasswords({ search, usernames, ...filter }: LeakFilter): LeakFilter {
  return { ...filter, search: search && MASKED, usernames: usernames?.map(bareLogin) };
}
