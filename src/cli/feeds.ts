import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { excerpt, plural } from '../primitives/text.js';
import { memberNamed } from '../primitives/vocabulary.js';
import { connect, graphql } from './client.js';
import { report, table, warn } from './output.js';

interface Feed {
  kind: string;
  ageInDays: number | null;
  syncedAt: string | null;
  isSyncing: boolean;
  syncMessage: string | null;
  lastError: string | null;
}

const FIELDS = 'kind releasedAt loadedAt ageInDays syncedAt isSyncing syncMessage lastError';
const NAMES = ['kev', 'epss', 'templates', 'nvd', 'cve-list'];
const POLL_EVERY_MS = 500;

function nameOf({ kind }: Feed): string {
  return kind.toLowerCase().replace('_', '-');
}

function stateOf({ isSyncing, syncMessage, lastError }: Feed): string {
  if (isSyncing) return `Syncing. ${syncMessage ?? ''}`;
  return lastError ? `Failed. ${lastError}` : (syncMessage ?? '');
}

function reportFeeds(command: Command, feeds: Feed[]): void {
  const rows = feeds.map((feed) => [
    nameOf(feed),
    feed.ageInDays === null ? 'not loaded' : plural(feed.ageInDays, 'day'),
    feed.syncedAt?.slice(0, 16).replace('T', ' ') ?? 'never',
    stateOf(feed),
  ]);
  report(command, feeds, table([['FEED', 'AGE', 'SYNCED (UTC)', 'LAST SYNC'], ...rows]));
}

async function list(_options: unknown, command: Command): Promise<void> {
  reportFeeds(command, await graphql<Feed[]>(command, `{ feeds { ${FIELDS} } }`));
}

function toKind(name: string): string {
  const known = memberNamed(NAMES, name.replace('_', '-'));
  if (!known) throw new Error(`There is no feed ${excerpt(name)}. The feeds are ${NAMES.join(', ')}.`);
  return known.toUpperCase().replace('-', '_');
}

async function sync(names: string[], { wait }: { wait: boolean }, command: Command): Promise<void> {
  const kinds = (names.length > 0 ? names : NAMES).map(toKind);
  const client = await connect(command);
  let { feeds } = await client.graphql<{ feeds: Feed[] }>(
    `mutation ($kinds: [FeedKind!]) { feedsSync(kinds: $kinds) { feeds { ${FIELDS} } userErrors { message } } }`,
    { kinds },
  );
  if (!wait) return reportFeeds(command, feeds);

  const shown = new Set<string>();
  while (feeds.some(({ isSyncing }) => isSyncing)) {
    await sleep(POLL_EVERY_MS);
    feeds = (await client.graphql<Feed[]>(`{ feeds { ${FIELDS} } }`)).filter(({ kind }) =>
      kinds.includes(kind),
    );
    for (const feed of process.stderr.isTTY ? feeds : []) {
      const line = `${nameOf(feed)}: ${stateOf(feed)}`;
      if (!shown.has(line)) warn(line);
      shown.add(line);
    }
  }
  reportFeeds(command, feeds);
  if (feeds.some(({ lastError }) => lastError)) process.exitCode = 1;
}

export function addFeedsCommand(program: Command): void {
  const feeds = program
    .command('feeds')
    .description('keep the vulnerability feeds and the template library current');
  feeds.command('list', { isDefault: true }).description("show each feed's age and last error").action(list);
  feeds
    .command('sync')
    .description('have the server fetch what has changed (operators)')
    .argument('[feeds...]', `${NAMES.join(', ')}; all if none`)
    .option('--no-wait', 'return at once; the server goes on either way')
    .action(sync);
}
