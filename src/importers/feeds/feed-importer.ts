import { invalidInput } from '../../primitives/errors.js';
import type { Entry, Importer } from '../entries.js';
import { filesIn } from '../framing/archives.js';
import { openText, type Text } from '../framing/decode.js';
import { isHidden, readArchivedText } from '../framing/text-files.js';
import { readEpss } from './epss.js';
import type { FeedRecord } from './feed-record.js';
import { readJsonFeed } from './json-feeds.js';

const EXPECTS = 'an NVD 2.0, CVE JSON 5, CISA KEV or EPSS file, or vulnerability records as JSON Lines';
const FEED_FILE = /\.(?:jsonl?|ndjson|[ct]sv)$/i;

/** The CVE list keeps these lists of changed ids beside its records. */
const CHANGE_LOG = /(?:^|\/)delta(?:Log)?\.json$/i;

async function* readFeeds(
  bytes: AsyncIterable<Uint8Array>,
  filename: string,
  encoding: string | undefined,
): AsyncIterable<Entry<FeedRecord>[]> {
  let hasContent = false;
  async function* read({ opening, chunks }: Text, path: string): AsyncIterable<Entry<FeedRecord>[]> {
    if (opening === '') return;
    hasContent = true;
    const isJson = /^[[{]/.test(opening) || /\.(?:jsonl|ndjson)$/i.test(path);
    yield* isJson ? readJsonFeed(chunks) : readEpss(chunks, path);
  }

  for await (const file of filesIn(bytes, filename)) {
    const isArchived = file.path !== filename.replace(/\.gz$/i, '');
    if (isArchived && (!FEED_FILE.test(file.path) || isHidden(file.path))) continue;
    if (CHANGE_LOG.test(file.path)) {
      hasContent = true;
      yield [{ type: 'skipped' }];
      continue;
    }
    yield* isArchived
      ? readArchivedText(file, encoding, (text) => read(text, file.path))
      : read(await openText(file.bytes, encoding), file.path);
  }
  if (!hasContent)
    throw invalidInput(`Expected ${EXPECTS}. The upload is empty, or holds no such file.`, 'content');
}

/** One file or an archive of them, in any mixture of feeds. Content, not the name, tells which feed a file is. */
export function feedImporter(filename: string): Importer<FeedRecord> {
  return { expects: EXPECTS, read: (bytes, encoding) => readFeeds(bytes, filename, encoding) };
}
