// NVD's API: everything the first time, and after that what was modified since. A page at a time is
// stored and noted, so that a sync which fails goes on where it stopped.
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { importFeed } from '../domain/feeds/import-feed.js';
import { invalidInput } from '../primitives/errors.js';
import { formatCount } from '../primitives/limits.js';
import { DAY_MS } from '../primitives/time.js';
import { asJsonLines, downloadJson } from './feed-download.js';
import type { Sync, SyncRun } from './feed-sync-run.js';

const PAGE_SIZE = 2000;
const LONGEST_WINDOW_MS = 120 * DAY_MS;
/** Covers a clock that is ahead of NVD's. */
const OVERLAP_MS = 10 * 60_000;

const Page = z.object({ totalResults: z.int(), vulnerabilities: z.array(z.unknown()) });

/** Times are in milliseconds. `until` is set while a window is being paged through. */
const Cursor = z
  .object({ since: z.number(), until: z.number(), startIndex: z.int(), total: z.int(), askedAt: z.number() })
  .partial();
type Cursor = z.output<typeof Cursor>;

async function fetchPage(
  run: SyncRun,
  { since, until, startIndex, askedAt }: Cursor,
): Promise<z.output<typeof Page>> {
  const { address, settings, signal } = run;
  const url = new URL(address.url);
  url.searchParams.set('resultsPerPage', String(PAGE_SIZE));
  url.searchParams.set('startIndex', String(startIndex ?? 0));
  if (since !== undefined && until !== undefined) {
    url.searchParams.set('lastModStartDate', new Date(since).toISOString());
    url.searchParams.set('lastModEndDate', new Date(until).toISOString());
  }
  await sleep(Math.max(0, (askedAt ?? 0) + settings.pauseMs - Date.now()), undefined, { signal });
  const headers = settings.nvdKey ? { apiKey: settings.nvdKey } : undefined;
  const page = Page.safeParse(await downloadJson(run, { ...address, url: url.href }, headers));
  if (!page.success) throw invalidInput(`${address.setting} did not answer with a page of NVD's 2.0 API.`);
  return page.data;
}

export const syncNvd: Sync = async (run) => {
  const startedAt = Date.now();
  const receiptIds: string[] = [];
  let cursor = Cursor.parse(run.cursor);
  for (;;) {
    const { since, startIndex = 0, total = 0 } = cursor;
    const until = cursor.until ?? Math.min(startedAt, (since ?? startedAt) + LONGEST_WINDOW_MS);
    const { totalResults, vulnerabilities } = await fetchPage(run, { ...cursor, until });
    const askedAt = Date.now();
    if (vulnerabilities.length > 0) {
      receiptIds.push(await importFeed(run.actor, { content: asJsonLines(vulnerabilities) }));
    } else if (startIndex < totalResults) {
      throw invalidInput(`${run.address.setting} gave an empty page before the end of its list.`);
    }
    // A record that is modified again leaves the window, and those after it move up into pages already read.
    const next =
      totalResults < total
        ? Math.max(0, startIndex - (total - totalResults))
        : startIndex + vulnerabilities.length;
    const isWindowRead = next >= totalResults;
    cursor = isWindowRead
      ? { since: until - OVERLAP_MS, askedAt }
      : { since, until, startIndex: next, total: totalResults, askedAt };
    await run.save(cursor, `Read ${formatCount(next)} of ${formatCount(totalResults)} records.`);
    if (isWindowRead && until === startedAt) return receiptIds;
  }
};
