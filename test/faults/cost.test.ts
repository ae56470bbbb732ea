// What costly requests do to a real server's memory, and to other people.
import { readFileSync, writeFileSync } from 'node:fs';
import { Client } from 'pg';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { createClient, newTeam } from '../support/client.js';
import { POSTGRES_URL } from '../support/databases.js';
import { newDatabase, serveForTest } from '../support/instances.js';
import { serve } from '../support/processes.js';
import { match } from '../support/records.js';

const MAX_MEGABYTES = 300;
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));

describe.runIf(process.platform === 'linux')('one request takes under 300 MB', () => {
  let server, team;

  beforeAll(async () => {
    server = await serve(await newDatabase());
    team = createClient(server);
    const response = 'x'.repeat(10_000);
    await team.importFindings(
      many(400, (index) => match('a.example.com', { 'template-id': `t${index}`, response })),
    );
  });

  afterAll(() => server.stop());

  const megabytes = (name) =>
    Number(new RegExp(`${name}:\\s+(\\d+)`).exec(readFileSync(`/proc/${server.pid}/status`, 'utf8'))[1]) /
    1024;

  async function capped(work) {
    // This starts the peak again from what is in use now.
    writeFileSync(`/proc/${server.pid}/clear_refs`, '5');
    const before = megabytes('VmRSS');
    const result = await work();
    expect(megabytes('VmHWM') - before).toBeLessThan(MAX_MEGABYTES);
    return result;
  }

  const fanOut = (size, fields) =>
    `{ findings(first: ${size}) { nodes { asset { findings(first: ${size}) { nodes { ${fields} } } } } } }`;

  test.each([
    ['rows', fanOut(1000, 'id name host')],
    ['evidence', fanOut(100, 'evidence { request response }')],
    ['linked values', fanOut(300, 'latestScan { name } again: latestScan { id } history { totalCount }')],
  ])('for too many %s', async (_what, query) => {
    const { errors } = await capped(() => team.tryGraphql(query));
    expect(errors).toMatchObject([{ extensions: { code: 'TOO_LARGE' } }]);
  });

  test('for as many values that are read with their rows', async () => {
    const { nodes } = await capped(() =>
      team.graphql(fanOut(300, 'priority tags cveIds remediation epssScore')),
    );
    expect(nodes.flatMap(({ asset }) => asset.findings.nodes)).toHaveLength(90_000);
  });

  test('for a line with three million empty objects', async () => {
    const line = match('b.example.com', { meta: { crowd: many(3_000_000, () => ({})) } });
    expect(await capped(() => team.importFindings([line]))).toMatchObject({ rejected: [{ line: 1 }] });
  });

  test('for an export whose page is over the limit of an answer, and which is whole all the same', async () => {
    const own = await newTeam(server);
    const response = 'x'.repeat(1_000_000);
    await own.importFindings(many(55, (index) => match(`h${index}.example.com`, { response })));
    expect((await own.request('GET', '/v1/scans/results')).status).toBe(413);
    const results = await capped(() => own.get('/v1/scans/results/export'));
    expect(new Set(results.map(({ vuln_id }) => vuln_id)).size).toBe(55);
  });
});

test.runIf(POSTGRES_URL)(
  "a replica that freezes in mid-import loses the team's lock, and none of its acknowledged work",
  async () => {
    const env = await newDatabase();
    const frozen = await serveForTest(env, { args: ['--no-jobs'] });
    const first = createClient(frozen);
    const second = createClient({
      url: (await serveForTest(env, { args: ['--no-jobs'] })).url,
      key: frozen.key,
    });
    await first.importFindings([match('a.example.com')]);

    // A lock on a table stops the import inside its transaction, where it can be frozen.
    const watcher = new Client({ connectionString: env.DATABASE_URL });
    await watcher.connect();
    onTestFinished(() => watcher.end());
    await watcher.query('BEGIN; LOCK evidence');
    const interrupted = first.request('POST', '/v1/scans/import', JSON.stringify(match('b.example.com')));
    const waiters = `SELECT FROM pg_locks WHERE relation = 'evidence'::regclass AND NOT granted`;
    await expect.poll(async () => (await watcher.query(waiters)).rowCount).toBeGreaterThan(0);
    process.kill(frozen.pid, 'SIGSTOP');
    try {
      await watcher.query('COMMIT');
      expect(await second.importFindings([match('c.example.com')])).toMatchObject({ created: 1 });
    } finally {
      process.kill(frozen.pid, 'SIGCONT');
    }
    expect((await interrupted).status).toBe(503);
    expect(await first.findings('host')).toEqual([{ host: 'a.example.com' }, { host: 'c.example.com' }]);
  },
);
