import { fieldsOf, insertRows, selectList, updateChanged } from '../../db/bulk-rows.js';
import { sql, TEAM } from '../../db/sql.js';
import { groupBy, indexBy } from '../../primitives/collections.js';
import { formatEndpoint, NO_PORT } from '../../primitives/hosts.js';
import type { Tx } from '../access/transaction.js';
import { createdRows, type Folded, foldReports } from '../imports/fold.js';
import { recordAssetChanges } from './asset-history.js';
import { type AssetRow, type DatedSighting, mergeSighting, newAsset } from './merge-sighting.js';

const CORE_FIELDS = [
  'id',
  'host',
  'port',
  'name',
  'type',
  'ips',
  'lastTool',
  'fieldTimes',
  'firstSeenAt',
  'lastSeenAt',
  'updatedAt',
] as const;

/** Only these are read and written: a port scan should not haul every page body through memory. */
function carriedFields(sightings: readonly DatedSighting[]): string[] {
  const carried = new Set<string>(CORE_FIELDS);
  for (const { facts, details } of sightings) {
    for (const [field, value] of Object.entries(facts)) if (value !== undefined) carried.add(field);
    if (facts.technologies) carried.add('technologyKeys').add('technologyNames');
    if (details) carried.add('toolDetails');
  }
  return fieldsOf('Asset').filter((field) => carried.has(field));
}

/** Creates or merges the assets that these sightings name. */
export async function recordSightings(
  tx: Tx,
  sightings: readonly DatedSighting[],
): Promise<Folded<AssetRow, DatedSighting>[]> {
  if (sightings.length === 0) return [];
  const { now } = tx;
  const stored = await tx.query<AssetRow>(sql`
    SELECT ${selectList('a', carriedFields(sightings))} FROM asset a WHERE a.team_id = ${TEAM} AND (a.host, a.port) IN (
      SELECT * FROM unnest(${sightings.map(({ host }) => host)}::text[], ${sightings.map(({ port }) => port ?? NO_PORT)}::int[]))`);
  const storedByName = indexBy(stored, ({ name }) => name);

  const folds = [...groupBy(sightings, formatEndpoint)].map(([name, reports]) => {
    const areDated = reports.every(({ isDated }) => isDated);
    return foldReports(storedByName.get(name), reports, {
      apply: (asset, sighting) => mergeSighting(asset ?? newAsset(sighting, now), sighting),
      substance: (asset) => ({ ...asset, fieldTimes: null, lastSeenAt: areDated ? asset.lastSeenAt : null }),
    });
  });
  await insertRows(tx, 'Asset', createdRows(folds));
  await updateChanged(
    tx,
    'Asset',
    folds.flatMap(({ stored: before, row, isNews }) =>
      before ? [{ before, after: isNews ? { ...row, updatedAt: now } : row }] : [],
    ),
  );
  await recordAssetChanges(tx, folds);
  return folds;
}
