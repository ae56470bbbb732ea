import { nucleiImporter } from '../../importers/findings/nuclei.js';
import type { Actor } from '../access/actor.js';
import { runImport, type ImportRequest } from '../imports/run-import.js';
import { sumOf } from '../imports/tally.js';
import { SCAN } from '../runs/run-kinds.js';
import { recordMatches } from './record-matches.js';
import { recordMisses, settleMisses } from './record-misses.js';

/** Returns the receipt's id. */
export function importFindings(actor: Actor, request: ImportRequest): Promise<string> {
  return runImport(actor, request, {
    kind: SCAN,
    importer: nucleiImporter,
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
      finish: async (tx, context, progress) => sumOf(progress, await settleMisses(tx, context)),
      tables: ['finding', 'evidence', 'scan_match', 'definition', 'asset', 'enumeration_asset'],
    },
  });
}
