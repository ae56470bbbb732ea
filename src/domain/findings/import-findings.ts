import type { TeamSql } from '../../db/team-store.js';
import { preparing } from '../../importers/entries.js';
import { nucleiImporter } from '../../importers/findings/nuclei.js';
import type { Actor } from '../access/actor.js';
import type { BatchContext } from '../imports/batch-context.js';
import { sumOf } from '../imports/counts.js';
import { withNote, type Progress, type Reckoning } from '../imports/import-progress.js';
import { runImport, type ImportRequest } from '../imports/run-import.js';
import { SCAN } from '../imports/runs.js';
import { announceScan } from '../webhooks/announce.js';
import { prepareMatch } from './merge-match.js';
import { recordMatches } from './record-matches.js';
import { discardMisses, recordMisses, settleMisses } from './record-misses.js';

async function concludeFromMisses(
  tx: TeamSql,
  context: BatchContext,
  progress: Reckoning,
): Promise<Partial<Progress>> {
  if (!progress.isIncomplete) return sumOf(progress, await settleMisses(tx, context));
  // The line that could not be read may be the very match that a miss would be weighed against.
  const note = 'Its lines without a match closed no finding, because not all of the file could be read.';
  return (await discardMisses(tx, context)) > 0 ? withNote(progress, note) : {};
}

/** Returns the receipt's id. */
export function importFindings(actor: Actor, request: ImportRequest): Promise<string> {
  return runImport(actor, request, {
    kind: SCAN,
    importer: preparing(nucleiImporter, (record) => (record.isMatch ? prepareMatch(record) : record)),
    sink: {
      write: async (tx, records, context) =>
        sumOf(
          await recordMatches(
            tx,
            records.filter((record) => record.isMatch),
            context,
          ),
          await recordMisses(
            tx,
            records.filter((record) => !record.isMatch),
            context,
          ),
        ),
      async finish(tx, context, progress) {
        await announceScan(tx, context.runId, 'FINISHED');
        return concludeFromMisses(tx, context, progress);
      },
      tables: ['finding', 'evidence', 'scan_match', 'definition', 'asset', 'enumeration_asset'],
    },
  });
}
