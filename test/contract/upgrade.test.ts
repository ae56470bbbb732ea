// Data stored by a release must open, whole, in every later one. `npm run release` adds a release to the fixtures.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createClient } from '../support/client.js';
import { POSTGRES_URL } from '../support/databases.js';
import { serveInProcess } from '../support/in-process.js';
import { emptyDatabase, newFolder } from '../support/instances.js';
import { GLACIS, projectPath, run } from '../support/processes.js';

const RELEASES = projectPath('test/fixtures/releases');

/** Where today's answers are meant to differ from a release's. Each must match a line of `differences`. */
const INTENDED = {
  '0.1.0-e20d989': [
    // A stopped scan was shown as failed.
    /^Estate scans.nodes.\d+.status: "FAILED" → "STOPPED"$/,
    // A finding lacked its template's CVEs.
    /^Estate findings.nodes.\d+.cveIds: \[\] → \["CVE-2099-0001"\]$/,
    /^Estate \/v1\/scans\/results.data.\d+.event.0.info.classification.cve-id: \[\] → \["CVE-2099-0001"\]$/,
    // Running a scan was counted as records that it had imported.
    /^Estate scans.nodes.(1.summary.recordCount: 4 → 0|2.summary.recordCount: 4 → 2)$/,
    /^Estate \/v1\/scans.data.2.total_scan: 4 → 2$/,
    // An event said true even where the finding's last conclusive check had shown it gone.
    /^Estate \/v1\/scans\/results.data.(0|7|10|11|17).event.0.matcher-status: true → false$/,
  ],
};

/** What the answer lacks or has changed, one line each. A new key is no difference. */
function differences(recorded, answer, path) {
  const hasParts = [recorded, answer].every((value) => typeof value === 'object' && value !== null);
  if (hasParts && recorded.length === answer.length)
    return Object.keys(recorded).flatMap((key) => differences(recorded[key], answer[key], `${path}.${key}`));
  return recorded === answer ? [] : [`${path}: ${JSON.stringify(recorded)} → ${JSON.stringify(answer)}`];
}

async function glacis(args, env) {
  const { code, stderr } = await run([...GLACIS, ...args], { env });
  if (code !== 0 || stderr !== '') throw new Error(stderr);
}

async function restore(backup) {
  const database = await emptyDatabase();
  await glacis(['restore', backup], database);
  return database;
}

/** On PostgreSQL, the folder is moved there as the manual says. */
async function openDataFolder(archive) {
  const folder = newFolder();
  execFileSync('tar', ['-x', '--no-same-owner', '-C', folder], {
    input: brotliDecompressSync(readFileSync(archive)),
  });
  if (!POSTGRES_URL) return { GLACIS_DATA_DIR: folder };
  const backup = join(newFolder(), 'move.jsonl.gz');
  await glacis(['backup', backup], { GLACIS_DATA_DIR: folder });
  return restore(backup);
}

describe.each(
  readdirSync(RELEASES).flatMap((release) => [
    [release, 'data-folder.tar.br', openDataFolder],
    [release, 'backup.jsonl.gz', restore],
  ]),
)('%s, from its %s', (release, file, open) => {
  const record = JSON.parse(gunzipSync(readFileSync(join(RELEASES, release, 'record.json.gz'))).toString());
  let server;
  const clientOf = (teamId, key = record.key) => createClient({ url: server.url, key, teamId });

  // It runs no jobs, since its webhooks name a port that is no longer theirs.
  beforeAll(async () => (server = await serveInProcess(await open(join(RELEASES, release, file)))));
  afterAll(() => server.close());

  test('answers as the release did', async () => {
    const found = [];
    for (const { name, teamId, path, query, answer } of record.answers) {
      const client = clientOf(teamId);
      found.push(...differences(answer, await (query ? client.graphql(query) : client.get(path)), name));
    }
    const intended = INTENDED[release] ?? [];
    expect(found.filter((line) => !intended.some((pattern) => pattern.test(line)))).toEqual([]);
    expect(intended.filter((pattern) => !found.some((line) => pattern.test(line)))).toEqual([]);
  });

  test('shows a stopped scan as stopped', async () => {
    const { nodes } = await clientOf(record.answers[0].teamId).graphql(
      '{ scans(filter: {statuses: [STOPPED]}) { nodes { name status } } }',
    );
    expect(nodes).toEqual([{ name: 'Stopped', status: 'STOPPED' }]);
  });

  test('keeps what each key may do', async () => {
    const outcomes = {};
    for (const [name, key] of Object.entries(record.keys)) {
      const client = clientOf(record.answers[0].teamId, key);
      const read = await client.request('GET', '/v1/scans/results');
      const upload = await client.request('POST', '/v1/scans/import', '');
      outcomes[name] = [read.status, upload.status];
    }
    expect(outcomes).toEqual({
      member: [200, 200],
      read: [200, 403],
      upload: [403, 200],
      revoked: [401, 401],
    });
  });

  test('knows the records of every file that the release imported', async () => {
    const created = [];
    for (const { team, teamId, path, base64 } of record.imports) {
      const receipt = await clientOf(teamId).rest('POST', path, Buffer.from(base64, 'base64'));
      if (receipt.created !== 0) created.push(`${team} ${path}: ${receipt.created}`);
    }
    expect(created).toEqual([]);
  });
});
