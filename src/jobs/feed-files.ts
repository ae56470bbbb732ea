// The feeds that are one file, fetched again only when it has changed.
import { importFeed } from '../domain/feeds/import-feed.js';
import { importTemplates } from '../domain/templates/import-templates.js';
import { asText } from '../importers/fields.js';
import { download } from './feed-download.js';
import type { Sync, SyncRun } from './feed-sync-run.js';

type Load = (file: { content: AsyncIterable<Uint8Array>; filename: string }) => Promise<string>;

function syncFile(run: SyncRun, load: Load): Promise<string[]> {
  const [etag, lastModified] = [asText(run.cursor.etag), asText(run.cursor.lastModified)];
  const conditions = {
    ...(etag && { 'If-None-Match': etag }),
    ...(lastModified && { 'If-Modified-Since': lastModified }),
  };
  return download(run, run.address, conditions, async ({ isUnchanged, headers, content }) => {
    if (isUnchanged) return [];
    const receiptId = await load({
      content,
      filename: new URL(run.address.url).pathname.replace(/.*\//, ''),
    });
    await run.save({ etag: headers.get('etag'), lastModified: headers.get('last-modified') });
    return [receiptId];
  });
}

export const syncFeedFile: Sync = (run) => syncFile(run, (file) => importFeed(run.actor, file));

export const syncTemplates: Sync = (run) =>
  syncFile(run, (file) =>
    importTemplates(run.actor, {
      ...file,
      isPublic: true,
      release: /^v\d+(?:\.\d+)+/.exec(file.filename)?.[0],
    }),
  );
