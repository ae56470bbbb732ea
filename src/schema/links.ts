// The edges of the graph. They are here, not with either end, so that no two types import each other.
import { HISTORY_OF_ASSET } from '../domain/assets/asset-history.js';
import { ASSETS_OF_ENUMERATION, LIVE_FINDING_COUNT } from '../domain/assets/asset-list.js';
import { FINDINGS_OF_ASSET, FINDINGS_OF_SCAN } from '../domain/findings/finding-list.js';
import { HISTORY_OF_FINDING } from '../domain/findings/history.js';
import { RECEIPTS_OF_ENUMERATION, RECEIPTS_OF_SCAN } from '../domain/imports/receipts.js';
import {
  ENUMERATIONS_OF_ASSET,
  LATEST_ENUMERATION_ID,
  LATEST_SCAN_ID,
  SCANS_OF_FINDING,
} from '../domain/scans/run-lists.js';
import { AssetType, loadAssetAt } from './assets/asset.js';
import { assetChangeConnection } from './assets/change.js';
import { assetConnection } from './assets/queries.js';
import { builder } from './builder.js';
import { changeConnection } from './findings/change.js';
import { FindingType } from './findings/finding.js';
import { findingConnection } from './findings/queries.js';
import { receiptConnection, ReceiptType } from './imports/receipt.js';
import { computeFor } from './rows.js';
import { enumerationConnection, EnumerationType, loadEnumerations } from './scans/enumeration.js';
import { loadScans, scanConnection, ScanType } from './scans/scan.js';
import { projectionOf, reads } from './selection.js';

changeConnection.addTo(
  FindingType,
  'history',
  'Every change since it was first seen: who or what, when and why.',
  HISTORY_OF_FINDING,
);
scanConnection.addTo(FindingType, 'scans', 'The scans that matched it.', SCANS_OF_FINDING);
builder.prismaObjectFields(FindingType, (t) => ({
  asset: t.field({
    type: AssetType,
    nullable: true,
    description: 'The asset at its host and port. Null if that has been deleted.',
    extensions: reads('host', 'port'),
    resolve: (finding, _args, context, info) => loadAssetAt(context, finding, projectionOf(info)),
  }),
  latestScan: t.field({
    type: ScanType,
    nullable: true,
    description: 'The scan that matched it last. Null once all of its scans are deleted.',
    extensions: reads(),
    async resolve({ id }, _args, context) {
      const scanId = await computeFor<string | null>(context, 'latest scan', { id }, LATEST_SCAN_ID);
      return loadScans(context, scanId);
    },
  }),
}));

findingConnection.addTo(AssetType, 'findings', 'The findings at its host and port.', FINDINGS_OF_ASSET);
enumerationConnection.addTo(
  AssetType,
  'enumerations',
  'The enumerations that it is in.',
  ENUMERATIONS_OF_ASSET,
);
assetChangeConnection.addTo(
  AssetType,
  'history',
  'When it appeared, and what has changed since.',
  HISTORY_OF_ASSET,
);
builder.prismaObjectFields(AssetType, (t) => ({
  liveFindingCount: t.int({
    description: 'How many of its findings are open, triaged or being fixed.',
    resolve: async ({ id }, _args, context) =>
      (await computeFor<number>(context, 'live findings', { table: 'asset', id }, LIVE_FINDING_COUNT)) ?? 0,
  }),
  latestEnumeration: t.field({
    type: EnumerationType,
    nullable: true,
    description: 'The enumeration that saw it last. Null if it is in none any more.',
    async resolve({ id }, _args, context) {
      const latest = await computeFor<string | null>(
        context,
        'latest enumeration',
        { id },
        LATEST_ENUMERATION_ID,
      );
      return loadEnumerations(context, latest);
    },
  }),
}));

findingConnection.addTo(ScanType, 'findings', 'The findings that it matched.', FINDINGS_OF_SCAN);
receiptConnection.addTo(ScanType, 'receipts', 'One for each of its uploads.', RECEIPTS_OF_SCAN);

assetConnection.addTo(EnumerationType, 'assets', 'The assets in it.', ASSETS_OF_ENUMERATION);
receiptConnection.addTo(EnumerationType, 'receipts', 'One for each of its uploads.', RECEIPTS_OF_ENUMERATION);

builder.prismaObjectFields(ReceiptType, (t) => ({
  scan: t.field({
    type: ScanType,
    nullable: true,
    description: 'The scan that it added to. Null for assets, and once the scan is deleted.',
    resolve: ({ scanId }, _args, context) => loadScans(context, scanId),
  }),
  enumeration: t.field({
    type: EnumerationType,
    nullable: true,
    description: 'The enumeration that it added to. Null for findings, and once the enumeration is deleted.',
    resolve: ({ enumerationId }, _args, context) => loadEnumerations(context, enumerationId),
  }),
}));
