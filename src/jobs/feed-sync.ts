import { isOutage } from '../db/failures.js';
import type { Prisma } from '../db/generated/prisma/client.js';
import { asJson } from '../db/team-prisma.js';
import type { TeamStore } from '../db/team-store.js';
import { type Actor, systemActor } from '../domain/access/actor.js';
import { setSyncState, type SyncedFeed } from '../domain/feeds/sync-requests.js';
import { sumCounts } from '../domain/imports/counts.js';
import { describeReceipt } from '../domain/imports/receipts.js';
import { asObject } from '../importers/fields.js';
import { GlacisError, INTERNAL_ERROR_MESSAGE } from '../primitives/errors.js';
import { digestOf } from '../primitives/ids.js';
import { log } from '../primitives/log.js';
import { syncCveList } from './feed-cve-list.js';
import { syncFeedFile, syncTemplates } from './feed-files.js';
import { syncNvd } from './feed-nvd.js';
import type { FeedSettings, Sync, SyncRun } from './feed-sync-run.js';

const SYNCS: Record<SyncedFeed, Sync> = {
  KEV: syncFeedFile,
  EPSS: syncFeedFile,
  TEMPLATES: syncTemplates,
  NVD: syncNvd,
  CVE_LIST: syncCveList,
};

async function summaryOf({ store }: Actor, receiptIds: string[]): Promise<string> {
  const receipts = await store.prisma.importReceipt.findMany({ where: { id: { in: receiptIds } } });
  const [first] = receipts;
  return first ? describeReceipt({ ...first, ...sumCounts(...receipts) }) : 'Nothing has changed.';
}

/** A sync that is stopped stays wanted, and its job goes on from the last cursor that it saved. */
export async function syncFeed(
  store: TeamStore,
  kind: SyncedFeed,
  settings: FeedSettings,
  signal: AbortSignal,
): Promise<void> {
  const feed = await store.prisma.feed.findUniqueOrThrow({ where: { kind } });
  if (!feed.isSyncWanted) return;
  const actor = systemActor(store);
  const note = (state: Prisma.FeedUpdateInput): Promise<void> => setSyncState(actor, kind, state);
  const ended = { isSyncWanted: false, syncMessage: null, lastError: null };
  const address = settings.addresses[kind];
  if (!address) return note({ ...ended, syncMessage: 'Turned off in the settings.' });

  await note({ syncStartedAt: new Date(), syncMessage: null });
  const [source, saved] = [digestOf(address.url), asObject(feed.syncCursor)];
  const run: SyncRun = {
    actor,
    settings,
    address,
    signal,
    notes: [],
    cursor: saved.source === source ? saved : {},
    save: (cursor, syncMessage) => note({ syncCursor: asJson({ ...cursor, source }), syncMessage }),
  };
  try {
    const summary = await summaryOf(actor, await SYNCS[kind](run));
    await note({ ...ended, syncMessage: [summary, ...run.notes].join(' '), syncedAt: new Date() });
  } catch (err) {
    if (signal.aborted || isOutage(err)) throw err;
    log.warn({ err, feed: kind }, 'a feed could not be synced');
    await note({ ...ended, lastError: err instanceof GlacisError ? err.message : INTERNAL_ERROR_MESSAGE });
  }
}
