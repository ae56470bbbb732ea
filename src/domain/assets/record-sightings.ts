import { insertRows, selectList } from '../../db/bulk-rows.js';
import { sql, TEAM } from '../../db/sql.js';
import type { TeamSql } from '../../db/team-store.js';
import type { AssetFacts } from '../../importers/assets/asset-record.js';
import { groupBy, indexBy } from '../../primitives/collections.js';
import { formatEndpoint, NO_PORT } from '../../primitives/hosts.js';
import { createdRows, foldReports, updateAltered, type Folded } from '../imports/fold.js';
import { recordAssetChanges } from './asset-history.js';
import {
  CORE_COLUMNS,
  FACT_COLUMNS,
  mergeSighting,
  newAsset,
  type AssetRow,
  type DatedSighting,
} from './merge-sighting.js';

/** Only these are read and written: a port scan should not haul every page body through memory. */
function carriedColumns(sightings: readonly DatedSighting[]): Record<string, string> {
  const carried = Object.entries(FACT_COLUMNS).filter(
    ([field]) =>
      field === 'ips' || sightings.some(({ facts }) => facts[field as keyof AssetFacts] !== undefined),
  );
  const { technologyKeys: _keys, technologyNames: _names, toolDetails: _details, ...always } = CORE_COLUMNS;
  const isProbed = sightings.some(({ facts, details }) => facts.technologies || details);
  return { ...(isProbed ? CORE_COLUMNS : always), ...Object.fromEntries(carried) };
}

/** Creates or merges the assets that these sightings name. */
export async function recordSightings(
  tx: TeamSql,
  sightings: readonly DatedSighting[],
  now: Date,
): Promise<Folded<AssetRow, DatedSighting>[]> {
  if (sightings.length === 0) return [];
  const columns = carriedColumns(sightings);
  const stored = await tx.query<AssetRow>(sql`
    SELECT ${selectList('a', columns)} FROM asset a WHERE a.team_id = ${TEAM} AND (a.host, a.port) IN (
      SELECT * FROM unnest(${sightings.map(({ host }) => host)}::text[], ${sightings.map(({ port }) => port ?? NO_PORT)}::int[]))`);
  const storedByName = indexBy(stored, ({ name }) => name);

  const folds = [...groupBy(sightings, formatEndpoint)].map(([name, reports]) => {
    const areDated = reports.every(({ isDated }) => isDated);
    return foldReports(storedByName.get(name), reports, {
      apply: (asset, sighting) => mergeSighting(asset ?? newAsset(sighting, now), sighting),
      substance: (asset) => ({ ...asset, fieldTimes: null, lastSeenAt: areDated ? asset.lastSeenAt : null }),
    });
  });
  await insertRows(tx, 'asset', { ...CORE_COLUMNS, ...FACT_COLUMNS }, createdRows(folds));
  await updateAltered(tx, 'asset', columns, folds, now);
  await recordAssetChanges(tx, folds, now);
  return folds;
}
