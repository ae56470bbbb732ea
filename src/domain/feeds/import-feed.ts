import { lockShared } from '../../db/shared-tables.js';
import { feedImporter } from '../../importers/feeds/feed-importer.js';
import type { FeedRecord, KevCatalogue } from '../../importers/feeds/feed-record.js';
import type { Optional } from '../../primitives/collections.js';
import type { Actor } from '../access/actor.js';
import { tallyOf, type Outcome } from '../imports/counts.js';
import type { RecordSink } from '../imports/import-writer.js';
import { importContent } from '../imports/run-import.js';
import { noteLoaded } from './feed-state.js';
import { storeCatalogue } from './store-catalogue.js';
import { storeFacts } from './store-facts.js';
import { storeScores } from './store-scores.js';

function feedSink(): RecordSink<FeedRecord> {
  // A catalogue is stored with its first entry, and its other entries may be counted in later batches.
  const catalogues = new WeakMap<KevCatalogue, Outcome[]>();
  let warning: string | undefined;
  return {
    tables: [],
    async write(tx, records) {
      await lockShared(tx, 'vulnerability');
      const facts = records.filter((record) => 'facts' in record);
      const scores = records.filter((record) => 'score' in record);
      const outcomes = [...(await storeFacts(tx, facts)), ...(await storeScores(tx, scores))];
      await noteLoaded(tx, [...facts, ...scores]);
      for (const { catalogue } of records.filter((record) => 'catalogue' in record)) {
        if (!catalogues.has(catalogue)) {
          const stored = await storeCatalogue(tx, catalogue);
          catalogues.set(catalogue, stored.outcomes);
          warning = stored.warning ?? warning;
        }
        outcomes.push(catalogues.get(catalogue)?.pop() ?? 'unchanged');
      }
      return tallyOf(outcomes);
    },
    finish: async (_tx, _context, progress) => ({ warning: progress.warning ?? warning ?? null }),
  };
}

/** Loads feed files for all teams. Returns the receipt's id. */
export function importFeed(
  actor: Actor,
  { content, filename }: { content: AsyncIterable<Uint8Array> } & Optional<{ filename: string }>,
): Promise<string> {
  return importContent(actor, content, {
    kind: 'FEED',
    importer: feedImporter(filename ?? ''),
    sink: feedSink(),
  });
}
