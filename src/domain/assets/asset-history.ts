import { insertRows, type RowOf } from '../../db/bulk-rows.js';
import type { AssetChangeKind } from '../../db/generated/prisma/client.js';
import { sql } from '../../db/sql.js';
import type { Certificate } from '../../importers/assets/asset-record.js';
import type { Tx } from '../access/transaction.js';
import type { Folded } from '../imports/fold.js';
import { compileFilter, type FilterOf, type TimeRange, within } from '../lists/conditions.js';
import type { List, ParentLink } from '../lists/list.js';
import type { AssetReport, AssetRow } from './asset-state.js';
import { servicesOf } from './services.js';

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

/** As in `tcp,udp (closed)`. */
function describeServices(asset: AssetRow): string {
  return servicesOf(asset)
    .map(({ transport, missingSince }) => transport.toLowerCase() + (missingSince ? ' (closed)' : ''))
    .join(',');
}

function changesOf({ stored, row, outcomes }: Folded<AssetRow, AssetReport>): RowOf<'AssetChange'>[] {
  const [assetId, tool] = [row.id, [...outcomes.keys()].at(-1)?.tool ?? row.lastTool];
  const change = (
    kind: AssetChangeKind,
    oldValue?: string | null,
    newValue?: string | null,
  ): RowOf<'AssetChange'> => ({
    assetId,
    tool,
    kind,
    oldValue: oldValue || null,
    newValue: newValue || null,
  });
  const changes = stored
    ? WATCHED.map(([kind, describe]) => change(kind, describe(stored), describe(row))).filter(
        ({ oldValue, newValue }) => oldValue !== newValue,
      )
    : [change('NEW', null, row.name)];
  if (row.missingSince && !stored?.missingSince)
    changes.push(change('MISSING', null, row.missingSince.toISOString()));
  else if (stored?.missingSince && !row.missingSince)
    changes.push(change('RETURNED', stored.missingSince.toISOString()));
  else if (stored && describeServices(stored) !== describeServices(row) && !row.missingSince)
    changes.push(change('SERVICES', describeServices(stored), describeServices(row)));
  if (stored?.retiredAt && !row.retiredAt) changes.push(change('RETIRED', stored.retiredAt.toISOString()));
  return changes;
}

export async function recordAssetChanges(
  tx: Tx,
  folds: readonly Folded<AssetRow, AssetReport>[],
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
