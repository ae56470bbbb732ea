import { leakImporter } from '../../importers/leaks/leak-importer.js';
import type { LeakRecord } from '../../importers/leaks/leak-record.js';
import type { DateOrder } from '../../importers/leaks/log-date.js';
import { invalidInput } from '../../primitives/errors.js';
import { plural } from '../../primitives/text.js';
import type { Actor } from '../access/actor.js';
import { recordAudit } from '../access/record-audit.js';
import { liesUnder, scopeDomains } from '../access/scope.js';
import type { Tx } from '../access/transaction.js';
import { countOutcomes, type Counts } from '../imports/counts.js';
import { type Conclusion, type EndedImport, runImport, type Upload } from '../imports/run-import.js';
import { announceLeaks } from '../webhooks/announce.js';
import { storeLeaks } from './store-leaks.js';

async function saveLeaks(
  tx: Tx,
  records: LeakRecord[],
  receiptId: string,
  domains: ReadonlySet<string>,
): Promise<Counts> {
  const own = records.filter(
    ({ loginDomain, urlHost }) => liesUnder(domains, loginDomain) || liesUnder(domains, urlHost),
  );
  const counts = countOutcomes(await storeLeaks(tx, own));
  await announceLeaks(tx, counts.created, receiptId);
  return { ...counts, skipped: records.length - own.length };
}

async function conclude(
  tx: Tx,
  { receiptId, receipt: { read, created, skipped } }: EndedImport,
): Promise<Conclusion> {
  await recordAudit(tx, 'LEAKS_IMPORTED', { receiptId, read, created });
  return skipped > 0
    ? {
        note: `Skipped ${plural(skipped, 'record')} with neither login nor URL in a scope domain of the team.`,
      }
    : {};
}

/** Keeps only the leaks that concern the team's own domains. Returns the receipt's id. */
export async function importLeaks(
  actor: Actor,
  { dateOrder, ...upload }: Upload & { dateOrder?: DateOrder | null },
): Promise<string> {
  const domains = await scopeDomains(actor);
  if (domains.size === 0) {
    throw invalidInput(
      "Leaks are kept only for the team's own domains, and its scope has none. An operator adds one with `glacis scope add DOMAIN`.",
    );
  }
  return runImport(actor, upload, {
    kind: 'LEAKS',
    importer: leakImporter(dateOrder ?? undefined),
    save: (tx, records, { receiptId }) => saveLeaks(tx, records, receiptId, domains),
    conclude,
    tables: ['leak'],
  });
}
