import { SHARED } from '../../db/shared-tables.js';
import { sql } from '../../db/sql.js';
import type { TeamSql } from '../../db/team-store.js';
import type { FactRecord, KevCatalogue } from '../../importers/feeds/feed-record.js';
import { plural } from '../../primitives/text.js';
import type { Outcome } from '../imports/counts.js';
import { kevReleasedAt, noteLoaded } from './feed-state.js';
import { loadSources, saveMerged, saveSources } from './sources.js';
import { storeFacts } from './store-facts.js';

/** What CISA wrote about a CVE stays true when it is off the list. */
function unlisted(record: FactRecord): FactRecord {
  return { ...record, facts: { ...record.facts, isKev: undefined, kevEntries: undefined } };
}

/** Returns how many lost their flag. That may have come from this feed, or from a copy in another. */
async function unlistAllBut(tx: TeamSql, { entries, isWhole }: KevCatalogue): Promise<number> {
  const rows = await tx.query<{ id: string }>(sql`
    SELECT id FROM vulnerability WHERE is_kev AND ${SHARED}
    EXCEPT SELECT unnest(${entries.map(({ id }) => id)}::text[])`);
  const known = await loadSources(
    tx,
    rows.map(({ id }) => id),
  );
  const ids = [...known]
    .filter(([, sources]) => isWhole || !sources.get('KEV')?.facts.isKev)
    .map(([id]) => id);
  const dropped = ids.flatMap((id) => known.get(id)?.get('KEV') ?? []).map(unlisted);
  for (const record of dropped) known.get(record.id)?.set('KEV', record);
  await saveSources(tx, dropped);
  await saveMerged(tx, ids, known);
  return ids.length;
}

/** The newest catalogue decides what is known to be exploited. Of two with one date, the later to arrive does. */
export async function storeCatalogue(
  tx: TeamSql,
  catalogue: KevCatalogue,
): Promise<{ outcomes: Outcome[]; warning?: string }> {
  const currentRelease = (await kevReleasedAt(tx))?.toISOString();
  if (currentRelease && currentRelease > catalogue.releasedAt) {
    return {
      outcomes: await storeFacts(tx, catalogue.entries.map(unlisted)),
      warning: `A newer KEV catalogue, of ${currentRelease.slice(0, 10)}, is loaded and still decides what is listed.`,
    };
  }
  await noteLoaded(tx, catalogue.entries);
  const [listed] = await tx.query<{ ids: string[] }>(
    sql`SELECT ARRAY(SELECT id FROM vulnerability WHERE is_kev AND ${SHARED}) AS ids`,
  );
  const outcomes = await storeFacts(tx, catalogue.entries);
  if (currentRelease) {
    await tx.query(sql`
      UPDATE vulnerability SET kev_learned_at = ${new Date()}
      WHERE is_kev AND id <> ALL(${listed?.ids}::text[]) AND ${SHARED}`);
  }
  const droppedCount = await unlistAllBut(tx, catalogue);
  return {
    outcomes,
    warning: droppedCount > 0 ? `No longer in KEV: ${plural(droppedCount, 'CVE')}.` : undefined,
  };
}
