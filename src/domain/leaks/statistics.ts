import { allOf, anyOf, sql, type Sql, TEAM } from '../../db/sql.js';
import { readLogin } from '../../importers/leaks/login-and-site.js';
import { GlacisError, invalidInput } from '../../primitives/errors.js';
import type { Actor } from '../access/actor.js';
import { liesUnder, scopeDomains } from '../access/scope.js';
import { loginIsUnder, requireDomain, urlIsUnder } from './leak-conditions.js';

export const TOP_COUNT = 10;

/** Some of the team's leaks in figures. */
export interface LeakSummary {
  count: number;
  unfixedCount: number;
  loginCount: number;
  deviceCount: number;
  combolistCount: number;
  countries: { country: string; count: number }[];
  topUrls: { url: string; count: number }[];
  timeline: { year: number; month: number; count: number }[];
  sampleIds: string[];
}

/** The leaks that each part of the statistics covers, as conditions over `leak l`. */
export type LeakGroups = Record<'subject' | 'user' | 'employees' | 'customers', Sql>;

async function groupsAt(
  actor: Actor,
  domain: string,
  param: string,
): Promise<Pick<LeakGroups, 'employees' | 'customers'>> {
  if (!liesUnder(await scopeDomains(actor), domain)) {
    const message = `${domain} is not in the team's scope. An operator adds it with \`glacis scope add ${domain}\`.`;
    throw new GlacisError('FORBIDDEN', message, param);
  }
  const employees = loginIsUnder([domain]);
  return { employees, customers: allOf([urlIsUnder([domain]), sql`${employees} IS NOT TRUE`]) };
}

export async function groupsOfDomain(actor: Actor, domain: string): Promise<LeakGroups> {
  const groups = await groupsAt(actor, requireDomain(domain), 'domain');
  return { ...groups, subject: anyOf([groups.employees, groups.customers]), user: sql`FALSE` };
}

export async function groupsOfEmail(actor: Actor, email: string): Promise<LeakGroups> {
  const { username, loginDomain } = readLogin(email.trim());
  if (!loginDomain) throw invalidInput('email is not an address like ana@example.com.', 'email');
  const user = sql`l.login_domain = ${loginDomain} AND l.username = ${username}`;
  return { ...(await groupsAt(actor, loginDomain, 'email')), subject: user, user };
}

/** One statement, so that the figures agree with each other. */
export async function summarizeLeaks({ store }: Actor, condition: Sql): Promise<LeakSummary> {
  const [summary] = await store.query<LeakSummary>(sql`
    WITH chosen AS MATERIALIZED (
      SELECT l.id, l.username COLLATE "C", l.url COLLATE "C", l.country COLLATE "C", l.device_key COLLATE "C",
             l.status, l.logged_at AT TIME ZONE 'UTC' AS logged
      FROM leak l WHERE l.team_id = ${TEAM} AND (${condition}))
    SELECT count(*)::int, count(*) FILTER (WHERE status = 'UNFIXED')::int AS "unfixedCount",
      count(DISTINCT username)::int AS "loginCount", count(DISTINCT device_key)::int AS "deviceCount",
      count(*) FILTER (WHERE device_key IS NULL)::int AS "combolistCount",
      (SELECT coalesce(json_agg(c ORDER BY c.count DESC, c.country), '[]') FROM (
        SELECT country, count(*) FROM chosen WHERE country IS NOT NULL GROUP BY 1) c) AS countries,
      (SELECT coalesce(json_agg(u ORDER BY u.count DESC, u.url), '[]') FROM (
        SELECT url, count(*) FROM chosen WHERE url IS NOT NULL
        GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT ${TOP_COUNT}) u) AS "topUrls",
      (SELECT coalesce(json_agg(m ORDER BY m.year, m.month), '[]') FROM (
        SELECT date_part('year', logged)::int AS year, date_part('month', logged)::int AS month, count(*)
        FROM chosen WHERE logged IS NOT NULL GROUP BY 1, 2) m) AS timeline,
      ARRAY(SELECT id FROM chosen ORDER BY logged DESC NULLS LAST, username, url, id LIMIT ${TOP_COUNT}) AS "sampleIds"
    FROM chosen`);
  return summary as LeakSummary;
}
