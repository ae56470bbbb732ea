import type { FactRecord, KevCatalogue } from '../../importers/feeds/feed-record.js';
import { plural } from '../../primitives/text.js';
import type { Tx } from '../access/transaction.js';
import type { Outcome } from '../imports/counts.js';
import { kevReleasedAt, noteLoaded } from './feed-state.js';
import { loadSources, saveMerged, saveSources } from './sources.js';
import { storeFacts } from './store-facts.js';

/** What CISA wrote about a CVE stays true when it is off the list. */
function unlisted(record: FactRecord): FactRecord {
  return { ...record, facts: { ...record.facts, isKev: undefined, kevEntries: undefined } };
}

async function kevIds({ prisma }: Tx): Promise<string[]> {
  return (await prisma.vulnerability.findMany({ where: { isKev: true }, select: { id: true } })).map(
    ({ id }) => id,
  );
}

/** Returns how many lost their flag. That may have come from this feed, or from a copy in another. */
async function unlistAllBut(tx: Tx, { entries, isWhole }: KevCatalogue): Promise<number> {
  const listed = new Set(entries.map(({ id }) => id));
  const known = await loadSources(
    tx,
    (await kevIds(tx)).filter((id) => !listed.has(id)),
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
  tx: Tx,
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
  const listed = await kevIds(tx);
  const outcomes = await storeFacts(tx, catalogue.entries);
  if (currentRelease) {
    await tx.prisma.vulnerability.updateMany({
      where: { isKev: true, id: { notIn: listed } },
      data: { kevLearnedAt: tx.now },
    });
  }
  const droppedCount = await unlistAllBut(tx, catalogue);
  return {
    outcomes,
    warning: droppedCount > 0 ? `No longer in KEV: ${plural(droppedCount, 'CVE')}.` : undefined,
  };
}
