// Runs the syncs that an operator has asked for, and the daily ones where those are turned on.
import type { Database } from '../db/database.js';
import type { Actor } from '../domain/access/actor.js';
import { firstOperator } from '../domain/feeds/sync-actor.js';
import {
  finishSync,
  giveUpLease,
  RENEW_LEASE_EVERY_MS,
  renewLease,
  requestDueSyncs,
  takeLease,
  type Lease,
} from '../domain/feeds/sync-lease.js';
import { SYNCED_FEEDS, syncRequests, type SyncedFeed } from '../domain/feeds/sync-requests.js';
import { sumOf } from '../domain/imports/counts.js';
import { describeReceipt } from '../domain/imports/receipts.js';
import { GlacisError, INTERNAL_ERROR_MESSAGE } from '../primitives/errors.js';
import { digestOf } from '../primitives/ids.js';
import { log } from '../primitives/log.js';
import { syncCveList } from './feed-cve-list.js';
import { syncFeedFile, syncTemplates } from './feed-files.js';
import { syncNvd } from './feed-nvd.js';
import type { FeedSettings, Sync, SyncRun } from './feed-sync-run.js';

const LOOK_EVERY_MS = 60_000;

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
  return first ? describeReceipt({ ...first, ...sumOf(...receipts) }) : 'Nothing has changed.';
}

async function runSync(
  database: Database,
  settings: FeedSettings,
  lease: Lease,
  stop: AbortController,
): Promise<void> {
  const address = settings.addresses[lease.kind];
  if (!address)
    return finishSync(database, lease, { message: 'Turned off in the settings.', isSynced: false });

  const { signal } = stop;
  const renew = async (progress?: Parameters<typeof renewLease>[2]): Promise<void> => {
    if (!(await renewLease(database, lease, progress))) stop.abort();
  };
  const renewal = setInterval(() => {
    renew().catch((err: unknown) => log.warn({ err }, 'could not renew the lease of a feed sync'));
  }, RENEW_LEASE_EVERY_MS);
  try {
    const source = digestOf(address.url);
    const run: SyncRun = {
      actor: await firstOperator(database),
      settings,
      address,
      signal,
      cursor: lease.cursor?.source === source ? lease.cursor : {},
      save: (cursor, message) => renew({ cursor: { ...cursor, source }, message }),
    };
    const message = await summaryOf(run.actor, await SYNCS[lease.kind](run));
    await finishSync(database, lease, { message, isSynced: true });
  } catch (err) {
    if (signal.aborted) return await giveUpLease(database, lease);
    log.warn({ err, feed: lease.kind }, 'a feed could not be synced');
    const error = err instanceof GlacisError ? err.message : INTERNAL_ERROR_MESSAGE;
    await finishSync(database, lease, { error, isSynced: false });
  } finally {
    clearInterval(renewal);
  }
}

/** Returns what stops it. A sync that is stopped goes on at the next start. */
export function startFeedSync(database: Database, settings: FeedSettings): () => Promise<void> {
  const dailyFeeds = SYNCED_FEEDS.filter((kind) => settings.isDaily && settings.addresses[kind]);
  let current: AbortController | undefined;
  let isStopped = false;
  let isLookQueued = false;
  let work = Promise.resolve();

  function enqueue(step: () => Promise<void>): void {
    work = work.then(step).catch((err: unknown) => log.warn({ err }, 'could not look for feeds to sync'));
  }

  async function syncAllWanted(): Promise<void> {
    isLookQueued = false;
    if (dailyFeeds.length > 0) await requestDueSyncs(database, dailyFeeds);
    for (;;) {
      if (isStopped) return;
      current = new AbortController();
      const lease = await takeLease(database);
      if (!lease) return;
      await runSync(database, settings, lease, current);
    }
  }

  function look(): void {
    if (!isLookQueued) enqueue(syncAllWanted);
    isLookQueued = true;
  }

  // No other process can be using an embedded database, so any lease in it is a dead one's.
  if (database.isEmbedded) enqueue(() => giveUpLease(database));
  look();
  const timer = setInterval(look, LOOK_EVERY_MS);
  syncRequests.on('request', look);
  return () => {
    isStopped = true;
    clearInterval(timer);
    syncRequests.off('request', look);
    current?.abort();
    return work;
  };
}
