import { dequal as isEqual } from 'dequal';
import { fieldsOf, insertRows, selectList, updateChanged } from '../../db/bulk-rows.js';
import { sql, TEAM } from '../../db/sql.js';
import type { Sighting } from '../../importers/assets/asset-record.js';
import { groupBy, indexBy } from '../../primitives/collections.js';
import { formatEndpoint } from '../../primitives/hosts.js';
import type { Tx } from '../access/transaction.js';
import { createdRows, type Folded, foldReports } from '../imports/fold.js';
import { recordAssetChanges } from './asset-history.js';
import { isAtAny } from './asset-rows.js';
import { type AssetReport, type AssetRow, newAsset } from './asset-state.js';
import { mergeSighting } from './merge-sighting.js';
import { applyOwnerRules, OWNERSHIP_FIELDS } from './ownership.js';
import { requestFindingReview } from './review-queue.js';
import { mergeAbsence } from './services.js';
import { BLANK_PAGE } from './side-probes.js';

const CORE_FIELDS = [
  'id',
  'host',
  'port',
  'name',
  'type',
  'lastTool',
  'isAddress',
  'services',
  'missingSince',
  'retiredAt',
  'fieldTimes',
  'firstSeenAt',
  'lastSeenAt',
  'updatedAt',
  ...OWNERSHIP_FIELDS,
] as const;

/** A page or a service may replace these without carrying them. */
const PROBED_FIELDS = [
  ...Object.keys(BLANK_PAGE).filter((field) => field !== 'body' && field !== 'faviconBody'),
  'technologyKeys',
  'technologyNames',
  'toolDetails',
];

/** Only these are read and written: a port scan should not haul every page body through memory. */
function carriedFields(reports: readonly AssetReport[]): string[] {
  const carried = new Set<string>(CORE_FIELDS);
  let isProbed = false;
  for (const report of reports) {
    const { facts, details, service }: Partial<Sighting> =
      'facts' in report ? report : { facts: { cnames: [] } };
    for (const [field, value] of Object.entries(facts ?? {})) if (value !== undefined) carried.add(field);
    isProbed ||= Boolean(details ?? service);
  }
  if (isProbed || carried.has('statusCode') || carried.has('technologies'))
    for (const field of PROBED_FIELDS) carried.add(field);
  if (carried.has('tls')) carried.add('otherCertificates');
  return fieldsOf('Asset').filter((field) => carried.has(field));
}

function applyReport(asset: AssetRow | undefined, report: AssetReport, now: Date): AssetRow {
  if ('facts' in report) return mergeSighting(asset ?? newAsset(report, now), report);
  if (!asset) throw new Error('An absence names an asset that is not known.');
  return mergeAbsence(asset, report);
}

export type FoldedAsset = Folded<AssetRow, AssetReport>;

/** Gives the assets that these reports name as they are to be. An absence must follow what made its asset. */
export async function foldSightings(tx: Tx, sightings: readonly AssetReport[]): Promise<FoldedAsset[]> {
  if (sightings.length === 0) return [];
  const { now } = tx;
  const stored = await tx.query<AssetRow>(sql`
    SELECT ${selectList('a', carriedFields(sightings))} FROM asset a WHERE a.team_id = ${TEAM} AND ${isAtAny(sql`a`, sightings)}`);
  const storedByName = indexBy(stored, ({ name }) => name);

  const folds = [...groupBy(sightings, formatEndpoint)].map(([name, reports]) => {
    const areDated = reports.every(({ isDated }) => isDated);
    return foldReports(storedByName.get(name), reports, {
      apply: (asset, sighting) => applyReport(asset, sighting, now),
      substance: (asset) => ({ ...asset, fieldTimes: null, lastSeenAt: areDated ? asset.lastSeenAt : null }),
    });
  });
  const moved = await applyOwnerRules(
    tx,
    folds.filter(({ stored: before, row }) => !isEqual(before?.ips, row.ips)).map(({ row }) => row),
  );
  // A new asset may have findings too, which have outlived an earlier one.
  if (moved.length > 0) await requestFindingReview(tx, isAtAny(sql`f`, moved));
  return folds;
}

/** All of its statements are sent before it returns, so whatever is sent next finds the assets. */
export async function saveAssets(tx: Tx, folds: readonly FoldedAsset[]): Promise<void> {
  await Promise.all([
    insertRows(tx, 'Asset', createdRows(folds)),
    updateChanged(
      tx,
      'Asset',
      folds.flatMap(({ stored: before, row, isNews }) =>
        before ? [{ before, after: isNews ? { ...row, updatedAt: tx.now } : row }] : [],
      ),
    ),
    recordAssetChanges(tx, folds),
  ]);
}

export async function recordSightings(tx: Tx, sightings: readonly AssetReport[]): Promise<FoldedAsset[]> {
  const folds = await foldSightings(tx, sightings);
  await saveAssets(tx, folds);
  return folds;
}
