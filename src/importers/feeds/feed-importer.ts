import { invalidInput } from '../../primitives/errors.js';
import type { Entry, Importer } from '../entries.js';
import { filesIn } from '../framing/archives.js';
import { openText } from '../framing/decode.js';
import { readEpss } from './epss.js';
import type { FeedRecord } from './feed-record.js';
import { readJsonFeed } from './json-feeds.js';

const EXPECTS = 'an NVD 2.0, CVE JSON 5, CISA KEV or EPSS file, or vulnerability records as JSON Lines';
const FEED_FILE = /\.(?:jsonl?|ndjson|[ct]sv)$/i;
const HIDDEN_FILE = /(?:^|\/)\.[^./]/;
/** The CVE list keeps these lists of changed ids beside its records. */
const CHANGE_LOG = /(?:^|\/)delta(?:Log)?\.json$/i;

async function* readFeeds(
  bytes: AsyncIterable<Uint8Array>,
  filename: string,
): AsyncIterable<Entry<FeedRecord>[]> {
  let hasContent = false;
  for await (const file of filesIn(bytes, filename)) {
    const isArchived = file.path !== filename.replace(/\.gz$/i, '');
    if (isArchived && (!FEED_FILE.test(file.path) || HIDDEN_FILE.test(file.path))) continue;
    if (CHANGE_LOG.test(file.path)) {
      hasContent = true;
      yield [{ type: 'skipped' }];
      continue;
    }
    const { opening, chunks } = await openText(file.bytes);
    if (opening === '') continue;
    hasContent = true;
    const isJson = /^[[{]/.test(opening) || /\.(?:jsonl|ndjson)$/i.test(file.path);
    for await (const entries of isJson ? readJsonFeed(chunks) : readEpss(chunks, file.path)) {
      yield entries.map((entry) =>
        isArchived && entry.type === 'rejected' ? { ...entry, file: file.path } : entry,
      );
    }
  }
  if (!hasContent)
    throw invalidInput(`Expected ${EXPECTS}. The upload is empty, or holds no such file.`, 'content');
}

/** One file or an archive of them, in any mixture of feeds. Content, not the name, tells which feed a file is. */
export function feedImporter(filename: string): Importer<FeedRecord> {
  return { expects: EXPECTS, read: (bytes) => readFeeds(bytes, filename) };
}
