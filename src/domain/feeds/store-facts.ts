import { isDeepStrictEqual } from 'node:util';
import type { CveFacts, FactFeed, FactRecord } from '../../importers/feeds/feed-record.js';
import { distinct } from '../../primitives/text.js';
import type { Tx } from '../access/transaction.js';
import type { Outcome } from '../imports/counts.js';
import { loadSources, saveMerged, saveSources } from './sources.js';

function asStored(facts: CveFacts): CveFacts {
  return JSON.parse(JSON.stringify(facts)) as CveFacts;
}

/** A feed's record replaces its earlier one. Supplements add up, since each may bring other fields. */
function successorOf(earlier: FactRecord, record: FactRecord): FactRecord {
  const facts = asStored(record.facts);
  if (record.feed !== 'SUPPLEMENT') return { ...record, facts };
  const supplement = { ...earlier.facts.supplement, ...facts.supplement };
  return { ...record, facts: { ...earlier.facts, ...facts, supplement } };
}

/** The newest record of each feed counts, and of two with one date, the later to arrive. */
export async function storeFacts(tx: Tx, records: FactRecord[]): Promise<Outcome[]> {
  if (records.length === 0) return [];
  const known = await loadSources(tx, distinct(records.map(({ id }) => id)));
  const toSave = new Map<string, FactRecord>();
  const changedIds = new Set<string>();

  const outcomes = records.map((record): Outcome => {
    const { id, feed } = record;
    const isNew = !known.has(id);
    const sources = known.get(id) ?? new Map<FactFeed, FactRecord>();
    const earlier = sources.get(feed);
    if (earlier && earlier.datedAt > record.datedAt) return 'unchanged';
    const latest = earlier ? successorOf(earlier, record) : record;
    const isSame = earlier !== undefined && isDeepStrictEqual(asStored(earlier.facts), latest.facts);
    known.set(id, sources.set(feed, latest));
    if (!isSame || earlier.datedAt !== latest.datedAt) toSave.set(`${id} ${feed}`, latest);
    if (isSame) return 'unchanged';
    changedIds.add(id);
    return isNew ? 'created' : 'updated';
  });

  await saveMerged(tx, [...changedIds], known);
  await saveSources(tx, [...toSave.values()]);
  return outcomes;
}
