// A finding's baseline: how its site's root answered when it last matched.
import { insertRows, takeIncoming } from '../../db/bulk-rows.js';
import { inMs, type Sql, sql } from '../../db/sql.js';
import type { Baseline } from '../../engine/check-types.js';
import { newSign } from '../../engine/judge/signs.js';
import { indexBy } from '../../primitives/collections.js';
import type { Tx } from '../access/transaction.js';

export interface FindingBaseline {
  findingId: string;
  page: Baseline;
  /** The time of the match that it belongs to. */
  seenAt: Date;
}

export async function storeBaselines(tx: Tx, baselines: FindingBaseline[]): Promise<void> {
  await insertRows(tx, 'Baseline', [...indexBy(baselines, ({ findingId }) => findingId).values()], {
    ending: sql`ON CONFLICT (team_id, finding_id) DO UPDATE SET ${takeIncoming(['page', 'seenAt'])}
      WHERE excluded.seen_at >= stored.seen_at`,
  });
}

/** Times are in milliseconds. */
export interface BaselineSources {
  taken: { page: Baseline; seenAt: number } | null;
  probed: {
    scheme: string | null;
    STATUS_CODE: string;
    TITLE: string | null;
    WEBSERVER: string | null;
    at: number | null;
    /** Those recorded after the finding's last match, oldest first. */
    changes:
      | { kind: 'NEW' | 'STATUS_CODE' | 'TITLE' | 'WEBSERVER'; from: string | null; at: number }[]
      | null;
  } | null;
}

/** For the finding `f`. A probe that followed redirects does not show how the root itself answered. */
export const BASELINE_SOURCES: Sql = sql`
  (SELECT json_build_object('page', b.page, 'seenAt', ${inMs(sql`b.seen_at`)})
   FROM baseline b WHERE b.team_id = f.team_id AND b.finding_id = f.id) AS taken,
  (SELECT json_build_object('scheme', a.scheme, 'STATUS_CODE', a.status_code::text, 'TITLE', a.title,
     'WEBSERVER', a.webserver, 'at', a.field_times->'statusCode', 'changes', (
       SELECT json_agg(json_build_object('kind', c.kind, 'from', c.old_value, 'at', ${inMs(sql`c.created_at`)}) ORDER BY c.id)
       FROM asset_change c WHERE c.team_id = a.team_id AND c.asset_id = a.id AND c.created_at > f.last_seen_at
         AND c.kind IN ('NEW', 'STATUS_CODE', 'TITLE', 'WEBSERVER')))
   FROM asset a WHERE a.team_id = f.team_id AND a.host = f.host AND a.port = f.port AND a.status_code IS NOT NULL
     AND cardinality(a.chain_status_codes) < 2 AND NOT a.field_times ? 'sideProbe') AS probed`;

/** The asset's page with the changes since the match undone, or else the first that was seen after the match. */
function probedPage(
  probed: NonNullable<BaselineSources['probed']>,
  matchedAt: number,
): { page: Baseline; isFromLater: boolean } {
  const changes = (probed.at ?? Infinity) <= matchedAt ? [] : (probed.changes ?? []);
  const first = changes.findLast(({ kind, from }) => kind === 'NEW' || (kind === 'STATUS_CODE' && !from));
  const valueOf = (fact: 'STATUS_CODE' | 'TITLE' | 'WEBSERVER'): string | undefined => {
    const change = changes.find(({ kind, at }) => kind === fact && at > (first?.at ?? 0));
    return (change ? change.from : probed[fact]) ?? undefined;
  };
  return {
    page: { status: Number(valueOf('STATUS_CODE')), title: valueOf('TITLE'), server: valueOf('WEBSERVER') },
    isFromLater: first !== undefined,
  };
}

export function baselineOf(
  { taken, probed }: BaselineSources,
  match: { at: Date; url: string | null },
  isAutomatic: boolean,
): Baseline | undefined {
  if (!probed || !match.url?.startsWith(probed.scheme ? `${probed.scheme}://` : '')) return taken?.page;
  const { page, isFromLater } = probedPage(probed, match.at.getTime());
  const probedAt = probed.at ?? Infinity;
  if (taken) return probedAt > taken.seenAt && probedAt <= match.at.getTime() ? page : taken.page;
  // A later page may be the very one that hides the site. It serves only where no baseline would doubt even less.
  const isPlain = page.status < 300 && !newSign(page, []);
  return !isFromLater || (!isAutomatic && isPlain) ? page : undefined;
}
