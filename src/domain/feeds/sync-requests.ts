// A sync is asked for in the database, and whichever server is free takes it.
import { EventEmitter } from 'node:events';
import type { FeedKind } from '../../db/generated/prisma/client.js';
import { invalidInput } from '../../primitives/errors.js';
import type { Actor } from '../access/actor.js';

/** The small and urgent ones first. */
export const SYNCED_FEEDS = ['KEV', 'EPSS', 'TEMPLATES', 'NVD', 'CVE_LIST'] as const;
export type SyncedFeed = (typeof SYNCED_FEEDS)[number];

/** Only a hint that spares this process the wait for its next look at the table. */
export const syncRequests: EventEmitter<{ request: [] }> = new EventEmitter();

/** Returns the feeds that will be synced: all that have an address, if none is named. */
export async function requestSync(
  { store }: Actor,
  wanted: FeedKind[] | null | undefined,
): Promise<FeedKind[]> {
  if (wanted?.includes('SUPPLEMENT')) {
    throw invalidInput(
      'A supplement has no address to sync from. Load it with `glacis import feed`.',
      'kinds',
    );
  }
  const kinds = wanted?.length ? wanted : [...SYNCED_FEEDS];
  await store.write((tx) =>
    tx.prisma.feed.updateMany({ where: { kind: { in: kinds } }, data: { isSyncWanted: true } }),
  );
  syncRequests.emit('request');
  return kinds;
}
