import { leakImporter } from '../../importers/leaks/leak-importer.js';
import type { LeakRecord } from '../../importers/leaks/leak-record.js';
import type { DateOrder } from '../../importers/leaks/log-date.js';
import { invalidInput } from '../../primitives/errors.js';
import { plural } from '../../primitives/text.js';
import type { Actor } from '../access/actor.js';
import { recordAudit } from '../access/record-audit.js';
import { tallyOf } from '../imports/counts.js';
import { withNote } from '../imports/import-progress.js';
import type { RecordSink } from '../imports/import-writer.js';
import { importContent } from '../imports/run-import.js';
import { announceLeaks } from '../webhooks/announce.js';
import { liesUnder, scopeDomains } from './leak-scope.js';
import { storeLeaks } from './store-leaks.js';

function leakSink(actor: Actor, domains: ReadonlySet<string>): RecordSink<LeakRecord> {
  return {
    tables: ['leak'],
    async write(tx, records, { now, receiptId }) {
      const own = records.filter(
        ({ loginDomain, urlHost }) => liesUnder(domains, loginDomain) || liesUnder(domains, urlHost),
      );
      const tally = tallyOf(await storeLeaks(tx, own, now));
      await announceLeaks(tx, tally.created, receiptId);
      return { ...tally, skipped: records.length - own.length };
    },
    async finish(tx, { receiptId }, progress) {
      const { read, created, skipped } = progress;
      await recordAudit({ ...tx, actor, now: new Date() }, 'LEAKS_IMPORTED', {
        receiptId,
        read,
        created,
      });
      const note = `Skipped ${plural(skipped, 'record')} with neither login nor URL in a scope domain of the team.`;
      return skipped > 0 ? withNote(progress, note) : {};
    },
  };
}

/** Keeps only the leaks that concern the team's own domains. Returns the receipt's id. */
export async function importLeaks(
  actor: Actor,
  { content, dateOrder }: { content: AsyncIterable<Uint8Array>; dateOrder?: DateOrder | null },
): Promise<string> {
  const domains = await scopeDomains(actor);
  if (domains.size === 0) {
    throw invalidInput(
      "Leaks are kept only for the team's own domains, and its scope has none. An operator adds one with `glacis scope add DOMAIN`.",
    );
  }
  return importContent(actor, content, {
    kind: 'LEAKS',
    importer: leakImporter(dateOrder ?? undefined),
    sink: leakSink(actor, domains),
  });
}
