import { allOf, sql, TEAM } from '../../db/sql.js';
import { parseQuery, type Query } from '../../primitives/query/parse.js';
import type { Actor } from '../access/actor.js';
import { recordAudit } from '../audit/record-audit.js';
import { assetConditions, type AssetFilter } from '../linked-filters.js';
import { requireNarrowing, type TimeRange } from '../lists/conditions.js';
import { evaluate } from '../lists/pages.js';

/** The fields that every asset has, so that a bare wildcard in them matches all. */
const ALWAYS_PRESENT = new Set(
  'id name host type source_type vulnerabilities created_at last_seen_at updated_at'.split(' '),
);

function matchesAnything(query: Query | undefined): boolean {
  if (!query) return true;
  if (query.type === 'not') return false;
  if (query.type === 'term') {
    const isWildcard = query.isQuoted ? query.text === '' : /(?:^|,)[*?]*\*[*?]*(?:,|$)/.test(query.text);
    return isWildcard && (!query.field || ALWAYS_PRESENT.has(query.field.name));
  }
  return query.type === 'and' ? query.operands.every(matchesAnything) : query.operands.some(matchesAnything);
}

/** Nothing is seen in the future, or before 1970. */
function spansAllTime(range: TimeRange | null | undefined): boolean {
  return new Date(range?.from ?? 0).getTime() <= 0 && (!range?.to || new Date(range.to) >= new Date());
}

function withoutCatchAlls(filter: AssetFilter): AssetFilter {
  return {
    ...filter,
    ...(matchesAnything(parseQuery(filter.query ?? '')) && { query: null }),
    ...(filter.ips?.some((range) => /\/0+\s*$/.test(range)) && { ips: null }),
    ...(spansAllTime(filter.firstSeen) && { firstSeen: null }),
    ...(spansAllTime(filter.lastSeen) && { lastSeen: null }),
    group: filter.group && withoutCatchAlls(filter.group),
  };
}

/** Findings are tied to an asset by host and port alone, so they stay. Returns how many assets there were. */
export async function deleteAssets(actor: Actor, filter: AssetFilter, isDryRun: boolean): Promise<number> {
  const selected = sql`FROM asset a WHERE a.team_id = ${TEAM} AND ${allOf(assetConditions(filter))}`;
  requireNarrowing(assetConditions(withoutCatchAlls(filter)));
  if (isDryRun) return (await evaluate<number>(actor.store, sql`(SELECT count(*)::int ${selected})`)) ?? 0;
  return actor.store.write(async (tx) => {
    const [{ count } = { count: 0 }] = await tx.query<{ count: number }>(
      sql`WITH deleted AS (DELETE ${selected} RETURNING 1) SELECT count(*)::int FROM deleted`,
    );
    await recordAudit(actor, 'ASSETS_DELETED', { filter, count }, tx);
    return count;
  });
}
