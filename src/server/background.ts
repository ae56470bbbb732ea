import { endpointsOf, openDatabase, type Database } from '../db/database.js';
import { setUpEgress } from '../domain/network/egress.js';
import { startFeedSync } from '../jobs/feed-sync.js';
import { startJobs } from '../jobs/runner.js';
import { invalidInput } from '../primitives/errors.js';
import type { Endpoint } from '../primitives/hosts.js';
import { log } from '../primitives/log.js';
import type { Settings } from './settings.js';

/** `own` is where Glacis listens, which no check may reach, any more than its database. */
export function guardEgress({ database, dnsServer }: Settings, own: Endpoint): void {
  setUpEgress({ forbidden: [own, ...endpointsOf(database)], dnsServer });
}

/** Jobs, schedules and feed syncs. Returns what stops them. */
export async function startBackground(database: Database, settings: Settings): Promise<() => Promise<void>> {
  const stoppers = [await startJobs(database), startFeedSync(database, settings.feeds)];
  return async () => {
    await Promise.all(stoppers.map((stop) => stop()));
  };
}

/** A process that does only that, and listens on no port. */
export async function startWorker(
  settings: Settings,
  onLost: (error: Error) => void,
): Promise<() => Promise<void>> {
  if (!('url' in settings.database)) {
    throw invalidInput(
      'A worker needs DATABASE_URL. On the embedded database, `glacis serve` runs the jobs itself.',
    );
  }
  log.level = settings.logLevel;
  const database = await openDatabase(settings.database, onLost);
  guardEgress(settings, settings);
  const stop = await startBackground(database, settings);
  return () => stop().then(() => database.close());
}
