// NVD's API: everything the first time, and after that what was modified since. A page at a time is
// stored and noted, so that a sync which fails goes on where it stopped.
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { importFeed } from '../domain/feeds/import-feed.js';
import { invalidInput, messageOf } from '../primitives/errors.js';
import { formatCount } from '../primitives/limits.js';
import { DAY_MS } from '../primitives/time.js';
import { asJsonLines, download, readJson, unavailable } from './feed-download.js';
import type { Sync, SyncRun } from './feed-sync-run.js';

const PAGE_SIZE = 2000;
const LONGEST_WINDOW_MS = 120 * DAY_MS;
/** Covers a clock that is ahead of NVD's. */
const OVERLAP_MS = 10 * 60_000;

const EMPTY_ANSWERS_TO_BELIEVE = 5;

const Page = z.object({ totalResults: z.int(), vulnerabilities: z.array(z.unknown()) });

/** Times are in milliseconds. `until` is set while a window is being paged through. */
const Cursor = z
  .object({ since: z.number(), until: z.number(), startIndex: z.int(), total: z.int(), askedAt: z.number() })
  .partial();
type Cursor = z.output<typeof Cursor>;

type Page = z.output<typeof Page>;

/** NVD at times answers with no records and a total of 0, whatever it holds. Only a window can really be empty. */
function isFalselyEmpty(
  { totalResults, vulnerabilities }: Page,
  { since, startIndex = 0, total = 0 }: Cursor,
): boolean {
  if (vulnerabilities.length > 0) return false;
  return totalResults === 0 ? since === undefined || total > 0 : startIndex < totalResults;
}

async function fetchPage(run: SyncRun, cursor: Cursor, pageSize: number): Promise<Page> {
  const { address, settings, signal } = run;
  const { since, until, startIndex, askedAt } = cursor;
  const url = new URL(address.url);
  url.searchParams.set('resultsPerPage', String(pageSize));
  url.searchParams.set('startIndex', String(startIndex ?? 0));
  if (since !== undefined && until !== undefined) {
    url.searchParams.set('lastModStartDate', new Date(since).toISOString());
    url.searchParams.set('lastModEndDate', new Date(until).toISOString());
  }
  await sleep(Math.max(0, (askedAt ?? 0) + settings.pauseMs - Date.now()), undefined, { signal });
  const headers: Record<string, string> = settings.nvdKey ? { apiKey: settings.nvdKey } : {};
  return download(run, { ...address, url: url.href }, headers, async (answer) => {
    const page = Page.safeParse(await readJson(answer, address)).data;
    if (!page) throw invalidInput(`${address.setting} did not answer with a page of NVD's 2.0 API.`);
    if (!isFalselyEmpty(page, cursor)) return page;
    // Should the window really have emptied, the next sync must not wait for its records for ever.
    if (since !== undefined) await run.save({ since });
    throw unavailable(`${address.setting} gave an empty page before the end of its list.`);
  });
}

/** Returns what fetches pages no larger than NVD allows, which it says when it refuses one. */
function createPager(run: SyncRun): (cursor: Cursor) => Promise<Page> {
  let pageSize = PAGE_SIZE;
  return async function fetchAllowed(cursor): Promise<Page> {
    try {
      return await fetchPage(run, cursor, pageSize);
    } catch (error) {
      const allowed = Number(/resultsPerPage\D+([1-9]\d*)/.exec(messageOf(error))?.[1] ?? pageSize);
      if (allowed >= pageSize) throw error;
      pageSize = allowed;
      return fetchAllowed({ ...cursor, askedAt: Date.now() });
    }
  };
}

export const syncNvd: Sync = async (run) => {
  const startedAt = Date.now();
  const pageAt = createPager(run);
  const receiptIds: string[] = [];
  let cursor = Cursor.parse(run.cursor);
  let emptyAnswers = 0;
  for (;;) {
    const { since, startIndex = 0, total = 0 } = cursor;
    const until = cursor.until ?? Math.min(startedAt, (since ?? startedAt) + LONGEST_WINDOW_MS);
    const { totalResults, vulnerabilities } = await pageAt({ ...cursor, until });
    const askedAt = Date.now();
    if (totalResults === 0) {
      // The latest window stays unread, so the next sync covers it again. An earlier one must be left at last.
      if (until === startedAt) return run.save({ since, askedAt }).then(() => receiptIds);
      cursor = { ...cursor, askedAt };
      if (++emptyAnswers < EMPTY_ANSWERS_TO_BELIEVE) continue;
    }
    emptyAnswers = 0;
    if (vulnerabilities.length > 0)
      receiptIds.push(await importFeed(run.actor, { content: asJsonLines(vulnerabilities) }));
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
