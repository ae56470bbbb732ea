import { sql, TEAM } from '../../db/sql.js';
import { assetImporter } from '../../importers/assets/asset-importer.js';
import type { Absence, AssetRecord } from '../../importers/assets/asset-record.js';
import { NO_PORT } from '../../primitives/hosts.js';
import { distinct } from '../../primitives/text.js';
import { later } from '../../primitives/time.js';
import { type Actor, requirePermission } from '../access/actor.js';
import type { Tx } from '../access/transaction.js';
import type { AssetReport } from '../assets/asset-state.js';
import {
  addToEnumeration,
  emptyEnumeration,
  refuseStandingEnumeration,
} from '../assets/enumeration-members.js';
import { ASSET_SERIES } from '../assets/missing-assets.js';
import { recordSightings } from '../assets/record-sightings.js';
import { undoRetirements } from '../findings/retirement.js';
import { countOutcomes, type Counts, type Outcome, sumCounts } from '../imports/counts.js';
import { createdRows, timeOf } from '../imports/fold.js';
import {
  type Conclusion,
  type EndedImport,
  type ImportRef,
  type ImportRequest,
  runFor,
  runImport,
} from '../imports/run-import.js';

/** A record that names several assets counts as the weightiest thing that happened to one of them. */
const OUTCOMES_BY_WEIGHT: Outcome[] = ['created', 'updated', 'unchanged'];

/** By host: the ports of the stored assets that these absences may concern. */
async function knownPorts(tx: Tx, absences: Absence[]): Promise<Map<string, Set<number>>> {
  if (absences.length === 0) return new Map();
  const rows = await tx.query<{ host: string; ports: number[] }>(sql`
    SELECT host, array_agg(port) AS ports FROM asset
    WHERE team_id = ${TEAM} AND host = ANY(${distinct(absences.map(({ host }) => host))}::text[]) GROUP BY host`);
  return new Map(rows.map(({ host, ports }) => [host, new Set(ports)]));
}

/** Each record's reports, with an absence spelled out for each asset that is known by then. */
async function reportsOf(tx: Tx, records: AssetRecord[], startedAt: Date): Promise<AssetReport[][]> {
  const absences = records.flat().filter((report) => 'covers' in report);
  const portsByHost = await knownPorts(tx, absences);
  for (const { host } of absences) if (!portsByHost.has(host)) portsByHost.set(host, new Set());
  return records.map((record) =>
    record.flatMap((report): AssetReport | AssetReport[] => {
      const { at, isDated } = timeOf(report.seenAt, tx.now);
      // One time for all of an import's undated records makes them one run.
      const dated = { ...report, at: isDated ? at : startedAt, isDated };
      const ports = portsByHost.get(report.host);
      if ('covers' in dated)
        return [...(ports ?? [])].filter((port) => dated.covers(port)).map((port) => ({ ...dated, port }));
      ports?.add(dated.port ?? NO_PORT);
      return dated;
    }),
  );
}

async function saveAssets(tx: Tx, records: AssetRecord[], ref: ImportRef, startedAt: Date): Promise<Counts> {
  const dated = await reportsOf(tx, records, startedAt);
  const folds = await recordSightings(tx, dated.flat());
  const links = folds.flatMap(({ row, outcomes }) => {
    const times = [...outcomes.keys()].filter((report) => 'facts' in report).map(({ at }) => at);
    return times.length > 0 ? { assetId: row.id, seenAt: times.reduce(later) } : [];
  });
  await addToEnumeration(tx, links, ref);

  const outcomeOf = new Map(folds.flatMap(({ outcomes }) => [...outcomes]));
  const outcomes = dated.map(
    (reports) =>
      OUTCOMES_BY_WEIGHT.find((outcome) => reports.some((report) => outcomeOf.get(report) === outcome)) ??
      'skipped',
  );
  return sumCounts(countOutcomes(outcomes), await undoRetirements(tx, folds, ref.receiptId), {
    newAssets: createdRows(folds).length,
  });
}

async function dropEarlierContents(
  tx: Tx,
  { runId, receipt, isIncomplete }: EndedImport,
): Promise<Conclusion> {
  // A rejected record may be the very one that would have kept an asset in.
  if (receipt.rejectedCount > 0 || isIncomplete || receipt.read === 0) {
    const cause = receipt.read === 0 ? 'the upload was empty' : 'not all of the file could be read';
    return { note: `The earlier contents were kept, not replaced, because ${cause}.` };
  }
  await emptyEnumeration(tx, runId, receipt.id);
  return {};
}

/** With `isReplacing`, the enumeration ends up holding just these assets. Returns the receipt's id. */
export async function importAssets(
  actor: Actor,
  request: ImportRequest,
  isReplacing: boolean,
): Promise<string> {
  if (isReplacing) requirePermission(actor, 'triage');
  if (request.runId) await refuseStandingEnumeration(actor.store, request.runId);
  const startedAt = new Date();
  return runImport(actor, request, {
    kind: 'ASSETS',
    run: await runFor(actor, ASSET_SERIES, request),
    importer: assetImporter,
    save: (tx, records, ref) => saveAssets(tx, records, ref, startedAt),
    conclude: isReplacing && request.runId ? dropEarlierContents : undefined,
    tables: ['asset', 'enumeration_asset'],
  });
}
