import { preparing } from '../../importers/entries.js';
import type { MissRecord } from '../../importers/findings/finding-record.js';
import { findingImporter } from '../../importers/findings/formats.js';
import type { Actor } from '../access/actor.js';
import type { Tx } from '../access/transaction.js';
import { type Counts, sumCounts } from '../imports/counts.js';
import { type ImportRef, type ImportRequest, runFor, runImport } from '../imports/run-import.js';
import { type PreparedMatch, prepareMatch } from './merge-match.js';
import { FINDING_SERIES } from './missing-findings.js';
import { recordMatches } from './record-matches.js';
import { recordMisses } from './record-misses.js';
import { settleMisses, withdrawSiblingFixes } from './settle-misses.js';

async function saveRecords(tx: Tx, records: (PreparedMatch | MissRecord)[], ref: ImportRef): Promise<Counts> {
  const matches = records.filter((record) => record.isMatch);
  const misses = records.filter((record) => !record.isMatch);
  return sumCounts(
    await recordMatches(tx, matches, ref, 'IMPORT'),
    await withdrawSiblingFixes(tx, matches, ref),
    await recordMisses(tx, misses, ref),
  );
}

/** Returns the receipt's id. */
export async function importFindings(actor: Actor, request: ImportRequest): Promise<string> {
  return runImport(actor, request, {
    kind: 'FINDINGS',
    run: await runFor(actor, FINDING_SERIES, request),
    importer: preparing(findingImporter, (record) => (record.isMatch ? prepareMatch(record) : record)),
    save: saveRecords,
    conclude: settleMisses,
    tables: [
      'finding',
      'finding_change',
      'evidence',
      'scan_match',
      'definition',
      'asset',
      'enumeration_asset',
    ],
  });
}
