import { insertRows } from '../../db/bulk-rows.js';
import { sql, TEAM } from '../../db/sql.js';
import type { TeamSql, TeamTransaction } from '../../db/team-store.js';
import { assetImporter } from '../../importers/assets/asset-importer.js';
import type { AssetRecord } from '../../importers/assets/asset-record.js';
import { later } from '../../primitives/time.js';
import { type Actor, requirePermission } from '../access/actor.js';
import { type BatchContext, timeOf } from '../imports/batch-context.js';
import { type Outcome, type Tally, tallyOf } from '../imports/counts.js';
import { createdRows } from '../imports/fold.js';
import { type Progress, type Reckoning, withNote } from '../imports/import-progress.js';
import { type ImportRequest, runImport } from '../imports/run-import.js';
import { ENUMERATION } from '../imports/runs.js';
import { refuseStandingEnumeration, unlinkAssets } from '../scans/manage-runs.js';
import { STANDING_ENUMERATION_ID } from './enumeration-members.js';
import { recordSightings } from './record-sightings.js';

/** A record that names several assets counts as the weightiest thing that happened to one of them. */
const OUTCOMES_BY_WEIGHT: Outcome[] = ['created', 'updated', 'unchanged'];

async function linkAssets(
  tx: TeamSql,
  links: { assetId: string; seenAt: Date }[],
  context: BatchContext,
): Promise<void> {
  await insertRows(tx, 'enumeration_asset', { assetId: 'text', seenAt: 'timestamptz' }, links, {
    computed: { enumerationId: sql`${context.runId}`, receiptId: sql`${context.receiptId}` },
    onConflict: sql`ON CONFLICT (team_id, enumeration_id, asset_id) DO UPDATE
      SET seen_at = greatest(enumeration_asset.seen_at, excluded.seen_at), receipt_id = excluded.receipt_id`,
  });
  await tx.query(sql`
    DELETE FROM enumeration_asset WHERE team_id = ${TEAM} AND enumeration_id = ${STANDING_ENUMERATION_ID}
    AND asset_id = ANY(${links.map(({ assetId }) => assetId)}::text[])`);
}

async function writeAssets(tx: TeamSql, records: AssetRecord[], context: BatchContext): Promise<Tally> {
  const dated = records.map((sightings) =>
    sightings.map((sighting) => ({ ...sighting, ...timeOf(sighting.seenAt, context.now) })),
  );
  const folds = await recordSightings(tx, dated.flat(), context.now);
  const links = folds.map(({ row, outcomes }) => ({
    assetId: row.id,
    seenAt: [...outcomes.keys()].map(({ at }) => at).reduce(later),
  }));
  await linkAssets(tx, links, context);

  const outcomeOf = new Map(folds.flatMap(({ outcomes }) => [...outcomes]));
  const outcomes = dated.map(
    (sightings) =>
      OUTCOMES_BY_WEIGHT.find((outcome) =>
        sightings.some((sighting) => outcomeOf.get(sighting) === outcome),
      ) ?? 'skipped',
  );
  return { ...tallyOf(outcomes), newAssets: createdRows(folds).length };
}

async function dropEarlierContents(
  tx: TeamTransaction,
  context: BatchContext,
  progress: Reckoning,
): Promise<Partial<Progress>> {
  // A rejected record may be the very one that would have kept an asset in.
  if (progress.rejectedCount > 0 || progress.isIncomplete || progress.read === 0) {
    const cause = progress.read === 0 ? 'the upload was empty' : 'not all of the file could be read';
    return withNote(progress, `The earlier contents were kept, not replaced, because ${cause}.`);
  }
  await unlinkAssets(tx, context.runId, sql`e.receipt_id IS DISTINCT FROM ${context.receiptId}`);
  return {};
}

/** With `isReplacing`, the enumeration ends up holding just these assets. Returns the receipt's id. */
export async function importAssets(
  actor: Actor,
  request: ImportRequest,
  isReplacing: boolean,
): Promise<string> {
  if (isReplacing) requirePermission(actor, 'triage');
  if (request.runId) await refuseStandingEnumeration(actor, request.runId);
  return runImport(actor, request, {
    kind: ENUMERATION,
    importer: assetImporter,
    sink: {
      write: writeAssets,
      finish: isReplacing && request.runId ? dropEarlierContents : undefined,
      tables: ['asset', 'enumeration_asset'],
    },
  });
}
