import { assetImporter } from '../../importers/assets/asset-importer.js';
import type { AssetRecord } from '../../importers/assets/asset-record.js';
import { later } from '../../primitives/time.js';
import { type Actor, requirePermission } from '../access/actor.js';
import type { Tx } from '../access/transaction.js';
import { countOutcomes, type Counts, type Outcome } from '../imports/counts.js';
import { createdRows, timeOf } from '../imports/fold.js';
import {
  type Conclusion,
  type EndedImport,
  type ImportRef,
  type ImportRequest,
  runFor,
  runImport,
} from '../imports/run-import.js';
import { ENUMERATION } from '../imports/runs.js';
import { addToEnumeration, emptyEnumeration, refuseStandingEnumeration } from './enumeration-members.js';
import { recordSightings } from './record-sightings.js';

/** A record that names several assets counts as the weightiest thing that happened to one of them. */
const OUTCOMES_BY_WEIGHT: Outcome[] = ['created', 'updated', 'unchanged'];

async function saveAssets(tx: Tx, records: AssetRecord[], ref: ImportRef): Promise<Counts> {
  const dated = records.map((sightings) =>
    sightings.map((sighting) => ({ ...sighting, ...timeOf(sighting.seenAt, tx.now) })),
  );
  const folds = await recordSightings(tx, dated.flat());
  const links = folds.map(({ row, outcomes }) => ({
    assetId: row.id,
    seenAt: [...outcomes.keys()].map(({ at }) => at).reduce(later),
  }));
  await addToEnumeration(tx, links, ref);

  const outcomeOf = new Map(folds.flatMap(({ outcomes }) => [...outcomes]));
  const outcomes = dated.map(
    (sightings) =>
      OUTCOMES_BY_WEIGHT.find((outcome) =>
        sightings.some((sighting) => outcomeOf.get(sighting) === outcome),
      ) ?? 'skipped',
  );
  return { ...countOutcomes(outcomes), newAssets: createdRows(folds).length };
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
  return runImport(actor, request.content, {
    kind: 'ASSETS',
    run: await runFor(actor, ENUMERATION, request),
    importer: assetImporter,
    save: saveAssets,
    conclude: isReplacing && request.runId ? dropEarlierContents : undefined,
    tables: ['asset', 'enumeration_asset'],
  });
}
