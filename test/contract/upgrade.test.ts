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
import { daysAfter } from '../support/owners.js';
import { GLACIS, projectPath, run } from '../support/processes.js';
import { readCase } from '../support/records.js';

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
    // Findings had a wrong identity or wrong CVEs. The tests of the cases below say what they have now.
    /^Case (38|40|42) findings.nodes.\d.(status: "OPEN" → "DUPLICATE"|isLive|history|lastCheck.at|lastSeenAt|updatedAt)/,
    /^Case (38|40) findings.nodes.\d.(fingerprint|port|path|asset.id)/,
    /^Case (38 assets.(nodes:|totalCount: 4 → 5)|4[02] assets.nodes.0.liveFindingCount)/,
    /^Case 46 findings.nodes.\d.(cveIds|epssScore|priority|vulnerabilities|definition.cweIds)/,
    // A session's id is masked.
    /^Case 40 findings.nodes.\d.evidence.0.matchedAt: .* → .*;jsessionid=\*\*\*MASKED/,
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

  test("tells the findings of Glacis's own scans from nuclei's", async () => {
    const findings = await clientOf(record.answers[0].teamId).findings('tool target', {
      hosts: ['127.0.0.1'],
    });
    const toolOf = (name) => findings.find(({ target }) => target.endsWith(name)).tool;
    expect(['/found', '/scanned', '/kept', '/present'].map(toolOf)).toEqual([
      'glacis',
      'glacis',
      'nuclei',
      'nuclei',
    ]);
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

  const caseTeam = (number) =>
    clientOf(record.answers.find(({ name }) => name.startsWith(`Case ${number} `)).teamId);
  const findingsOf = async (number) =>
    (
      await caseTeam(number).findings('host port path status labels', {}, [
        { field: 'HOST' },
        { field: 'PORT' },
        { field: 'FIRST_SEEN' },
      ])
    ).map(({ host, port, path, status, labels }) =>
      [`${host}:${port}${path?.split(';')[0] ?? ''}`, status, ...labels].join(' '),
    );

  test('gives findings their right identity, and keeps the decisions on them', async () => {
    expect([...(await findingsOf(38)), ...(await findingsOf(40)), ...(await findingsOf(42))]).toEqual([
      'vpn.example.com:8443 OPEN',
      'vpn.example.com:9443 OPEN',
      'www.example.com:443 ACCEPTED_RISK reviewed',
      'www.example.com:443 DUPLICATE',
      'b.example.com:443/login OPEN',
      'b.example.com:443/login DUPLICATE',
      'example.com:443/site.zip FALSE_POSITIVE reviewed',
      'app.example.com:443/api/debug FALSE_POSITIVE reviewed',
      'app.example.com:443/api/debug DUPLICATE',
    ]);
    expect(await caseTeam(46).findings('cveIds priority')).toMatchObject([
      { cveIds: [] },
      { cveIds: ['CVE-2099-4601', 'CVE-2099-4600'], priority: 2 },
    ]);
  });

  test('gives each live finding its deadline, and no history of that', async () => {
    const findings = await clientOf(record.answers[0].teamId).findings(
      'host isLive severity priority firstSeenAt dueAt history { nodes { kind } }',
    );
    const cameBack = {
      'regressed.example.com': '2026-03-15T09:00:00Z',
      'reopened.example.com': '2026-12-29T15:00:17.497Z',
    };
    const expected = findings.map(({ host, isLive, severity, priority, firstSeenAt }) =>
      isLive && severity !== 'INFO'
        ? daysAfter(cameBack[host] ?? firstSeenAt, [7, 14, 30, 90][priority - 1])
        : null,
    );
    expect(findings.map(({ dueAt }) => dueAt)).toEqual(expected);
    expect(expected.filter(Boolean).length).toBeGreaterThan(2);
    expect(findings.flatMap(({ history }) => history.nodes).filter(({ kind }) => kind === 'OWNER')).toEqual(
      [],
    );
  });

  test('counts what is overdue, new or fixed as its findings and their log say', async () => {
    const team = clientOf(record.answers[0].teamId);
    const since = '2020-01-01T00:00:00Z';
    const { data } = await team.tryGraphql(`{
      overdue: findings(filter: {isOverdue: true}) { totalCount }
      arrived: findings(filter: {news: {kind: ARRIVED, since: "${since}"}}) { totalCount }
      fixed: findings(filter: {news: {kind: FIXED, since: "${since}"}}) { totalCount }
      changes(since: "${since}") { fixedFindings { totalCount } } }`);
    const findings = await team.findings('isOverdue');
    expect([data.overdue, data.arrived, data.fixed].map(({ totalCount }) => totalCount)).toEqual([
      findings.filter(({ isOverdue }) => isOverdue).length,
      findings.length,
      data.changes.fixedFindings.totalCount,
    ]);
    expect(data.fixed.totalCount).toBeGreaterThan(0);
  });

  test('finds a stored host by its Unicode name', async () => {
    expect(await caseTeam(36).assets('port', { search: 'bücher' })).toEqual([{ port: 443 }]);
  });

  test('takes from the files that the release imported only what it had lost, and undoes no decision', async () => {
    const decided = (teamId) => clientOf(teamId).findings('id status', { labels: ['reviewed'] });
    const outcomes = [];
    for (const { team, teamId, path, base64 } of record.imports) {
      const before = await decided(teamId);
      const { status, body } = await clientOf(teamId).request('POST', path, Buffer.from(base64, 'base64'));
      if (body.created !== 0) outcomes.push(`${team}: ${status === 200 ? body.created : 'refused'}`);
      expect(await decided(teamId), team).toEqual(before);
    }
    expect(outcomes).toEqual([
      'Case 17: 2',
      'Case 18: 3',
      'Case 26: 2',
      'Case 31: refused',
      'Case 32: 1',
      'Case 40: 1',
      'Case 61: 2',
    ]);
  });

  test('has the right inventory and versions after those files and feeds', async () => {
    expect(await caseTeam(16).assets('services { product }', { ports: [53] })).toEqual([
      { services: [{ product: 'Unbound' }, { product: 'dnsmasq' }] },
    ]);
    expect(await caseTeam(24).assets('scheme title')).toEqual([{ scheme: 'https', title: 'Shop' }]);
    expect(await caseTeam(48).assets('port', { isMissing: true })).toEqual([{ port: 445 }]);
    expect(await caseTeam(49).assets('ips')).toEqual([{ ips: ['192.0.2.11', '192.0.2.12'] }]);
    expect(await caseTeam(53).assets('redirectLocation cnames')).toEqual([
      { redirectLocation: null, cnames: [] },
      { redirectLocation: null, cnames: [] },
    ]);
    await caseTeam(44).rest('POST', '/v1/import/feed', readCase('44a-nvd-version-na.json'));
    expect(
      await caseTeam(44).graphql(
        '{ vulnerability(id: "CVE-2099-4401") { possiblyAffectedAssets { nodes { host } } } }',
      ),
    ).toEqual({
      possiblyAffectedAssets: { nodes: [{ host: 'old.example.com' }] },
    });
  });
});
