import { insertRows, type RowOf } from '../../db/bulk-rows.js';
import type { AssetChangeKind } from '../../db/generated/prisma/client.js';
import { sql } from '../../db/sql.js';
import type { Certificate } from '../../importers/assets/asset-record.js';
import type { Tx } from '../access/transaction.js';
import type { Folded } from '../imports/fold.js';
import { compileFilter, type FilterOf, type TimeRange, within } from '../lists/conditions.js';
import type { List, ParentLink } from '../lists/list.js';
import type { AssetRow, DatedSighting } from './merge-sighting.js';

/** What tells one certificate from another. A tool's judgement of it is left out, since tools differ. */
function describeCertificate({ subjectCommonName, serialNumber, notAfter }: Certificate): string {
  return [subjectCommonName, serialNumber && `serial ${serialNumber}`, notAfter && `until ${notAfter}`]
    .filter(Boolean)
    .join(', ');
}

const WATCHED: [AssetChangeKind, (asset: AssetRow) => string | null | undefined][] = [
  ['TITLE', ({ title }) => title],
  ['STATUS_CODE', ({ statusCode }) => statusCode?.toString()],
  ['WEBSERVER', ({ webserver }) => webserver],
  ['TECHNOLOGIES', ({ technologies }) => technologies?.join(',')],
  ['CERTIFICATE', ({ tls }) => tls && describeCertificate(tls)],
  ['ADDRESSES', ({ ips }) => ips?.join(',')],
  ['CNAMES', ({ cnames }) => cnames?.join(',')],
];

function changesOf({ stored, row, outcomes }: Folded<AssetRow, DatedSighting>): RowOf<'AssetChange'>[] {
  const [assetId, tool] = [row.id, [...outcomes.keys()].at(-1)?.tool ?? row.lastTool];
  if (!stored) return [{ assetId, tool, kind: 'NEW', oldValue: null, newValue: row.name }];
  return WATCHED.map(([kind, describe]) => ({
    assetId,
    tool,
    kind,
    oldValue: describe(stored) || null,
    newValue: describe(row) || null,
  })).filter(({ oldValue, newValue }) => oldValue !== newValue);
}

export async function recordAssetChanges(
  tx: Tx,
  folds: readonly Folded<AssetRow, DatedSighting>[],
): Promise<void> {
  await insertRows(
    tx,
    'AssetChange',
    folds.flatMap(changesOf).map((change) => Object.assign(change, { createdAt: tx.now })),
  );
}

export type AssetHistoryFilter = FilterOf<typeof CONDITIONS>;

const CONDITIONS = {
  kinds: (kinds: AssetChangeKind[]) => sql`c.kind = ANY(${kinds}::asset_change_kind[])`,
  created: (range: TimeRange) => within(sql`c.created_at`, range),
};

export const ASSET_HISTORY_LIST: List<AssetHistoryFilter, 'CREATED'> = {
  table: 'asset_change',
  alias: 'c',
  conditions: (filter) => compileFilter(CONDITIONS, filter),
  sortKeys: { CREATED: { expression: sql`c.id`, type: 'text' } },
  defaultOrder: [{ field: 'CREATED', direction: 'DESC' }],
};

export const HISTORY_OF_ASSET: ParentLink = { parentTable: 'asset', condition: sql`c.asset_id = parent.id` };
