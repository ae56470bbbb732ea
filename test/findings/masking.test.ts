import { afterAll, beforeAll, expect, test } from 'vitest';
import { finishUpgrades } from '../../src/server/upgrades.js';
import { site } from '../engine/support/servers.js';
import { newTeam } from '../support/client.js';
import { serveInProcess } from '../support/in-process.js';
import { allowLoopback, base64, PRACTICE_TEMPLATE, practiceMatch } from '../support/practice.js';
import { day, hosts, match, miss, probe } from '../support/records.js';

const MASK = '***MASKED***';
const TOKEN = 'SECRETk7Qw9Zr2Lm4Xv8Bn1';

let server;
beforeAll(async () => (server = await serveInProcess({}, { runsJobs: true })));
afterAll(() => server.close());

/** The tables in which a team has the word, as text or as bytes. */
async function tablesWithSecret({ teamId }) {
  const { pool } = server.database;
  const { rows } = await pool.query(
    `SELECT table_name FROM information_schema.columns WHERE column_name = 'team_id' AND table_schema = 'public' ORDER BY 1`,
  );
  const found = [];
  for (const { table_name: name } of rows) {
    const pattern = `SECRETk|${Buffer.from('SECRETk').toString('hex')}`;
    if (
      (await pool.query(`SELECT FROM "${name}" t WHERE team_id = $1 AND t::text ~ $2`, [teamId, pattern]))
        .rowCount
    )
      found.push(name);
  }
  return found;
}

function exchangeAt(host, path, header) {
  const url = `https://${host}${path}`;
  return {
    url,
    'matched-at': url,
    request: `POST ${path} HTTP/1.1\r\nHost: ${host}\r\n${header}\r\n\r\n{"x": "${TOKEN}"}`,
    'curl-command': `curl -H '${header}' '${url}'`,
    response: 'HTTP/1.1 200 OK\r\n\r\nexposed',
  };
}

test('no table holds a token, and masking neither merges findings nor keeps a non-match from closing one', async () => {
  const team = await newTeam(server);
  const at = (token) => exchangeAt('a.example.com', `/${token}/x?t=${token}`, `X-Functions-Key: ${token}`);
  const file = [
    match('a.example.com', at(TOKEN)),
    match('a.example.com', { ...at(`${TOKEN}2`), request: at(`${TOKEN}2`).request.replace(/\{.*/, '') }),
  ];
  expect(await team.importFindings(file)).toMatchObject({ created: 2 });
  await team.importAssets([probe('a.example.com', { location: `/in?access_token=${TOKEN}` })]);
  await team.importFindings([
    miss('a.example.com', { ...at(TOKEN), error: `Get "${at(TOKEN).url}": timeout`, timestamp: day(8) }),
  ]);
  expect(await tablesWithSecret(team)).toEqual([]);
  expect(await team.importFindings(file)).toMatchObject({ unchanged: 2 });
  expect(
    await team.importFindings([
      miss('a.example.com', { ...at(TOKEN), response: 'HTTP/1.1 404 Not Found\r\n\r\n', timestamp: day(9) }),
    ]),
  ).toMatchObject({ fixed: 1 });
});

test.each([
  ['the template sends', '/debug?token=fixed-in-the-template', '', 'NOT_REPRODUCED'],
  ['only the scan added', '/debug', '?token=from-a-secrets-file', 'INCONCLUSIVE'],
])('a fix is judged rightly where a masked parameter is one that %s', async (_name, path, added, verdict) => {
  const team = await newTeam(server);
  await allowLoopback(team);
  const { url } = await site({ '/': 'Home' });
  await team.importFindings([
    practiceMatch(url, {
      'template-encoded': base64(PRACTICE_TEMPLATE.replace('/debug"', `${path}"`)),
      'matched-at': url + path + added,
      request: `GET ${path}${added} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n`,
      response: 'HTTP/1.1 200 OK\r\n\r\nPractice debug console',
    }),
  ]);
  expect(await team.findings('evidence { matchedAt }')).toEqual([
    { evidence: [{ matchedAt: `${url}/debug?token=${MASK}` }] },
  ]);
  const { retests } = await team.graphql(
    'mutation { findingsRetest(filter: {isLive: true}) { retests { completed { verdict reason } } } }',
  );
  expect(retests).toMatchObject([{ completed: { verdict } }]);
});

test("a retest can be given the target's token, decides with it, and keeps none of it", async () => {
  const team = await newTeam(server);
  await allowLoopback(team);
  const { url, urls } = await site({ '/': 'Home' });
  const target = `${url}/?token=${TOKEN}`;
  await team.importFindings([
    practiceMatch(url, {
      url: target,
      'matched-at': `${url}/debug?token=${TOKEN}`,
      request: undefined,
      response: undefined,
    }),
  ]);
  const [{ id }] = await team.findings('id');
  const retest = async (more) =>
    (
      await team.graphql(
        `mutation { retestCreate(findingId: "${id}" ${more}) { retest { completed { verdict } } } }`,
      )
    ).retest.completed.verdict;
  expect([await retest(''), await retest(`target: "${target}"`)]).toEqual(['INCONCLUSIVE', 'NOT_REPRODUCED']);
  expect(urls()).toContain(`/debug?token=${TOKEN}`);
  expect([await team.findings('status'), await tablesWithSecret(team)]).toEqual([[{ status: 'FIXED' }], []]);
});

test('the upgrade masks what a release stored, goes on where it stopped, and makes no file news', async () => {
  const team = await newTeam(server);
  const path = `/x?token=${TOKEN}`;
  const large = `HTTP/1.1 200 OK\r\n\r\n${'x'.repeat(1_500_000)}`;
  const file = hosts(5).map((host) =>
    match(host, { ...exchangeAt(host, path, `Authorization: Bearer ${TOKEN}`), response: large }),
  );
  await team.importFindings(file);
  await team.importAssets([
    probe('a.example.com', { location: path, final_url: `https://a.example.com${path}` }),
  ]);
  // Its hosts are out of scope, so these end without any connection.
  await team.graphql('mutation { findingsRetest(filter: {isLive: true}) { retests { completed { id } } } }');
  const picture = async () => [
    await team.findings('id fingerprint target evidence { matchedAt request curlCommand }'),
    await team.assets('redirectLocation toolDetails'),
  ];
  const before = await picture();

  // As the release stored it: the header is masked, and its echoes are not.
  const { pool } = server.database;
  const own = `WHERE team_id = '${team.teamId}'`;
  const clear = (text) =>
    `replace(replace(${text}, '${MASK}', '${TOKEN}'), 'Authorization: ${TOKEN}', 'Authorization: ${MASK}')`;
  const clearBytes = (column) =>
    `${column} = convert_to(${clear(`convert_from(${column}, 'UTF8')`)}, 'UTF8')`;
  await pool.query(`
    UPDATE evidence SET matched_at = ${clear('matched_at')}, ${clearBytes('request')}, ${clearBytes('curl_command')} ${own};
    UPDATE finding SET target = ${clear('target')} ${own};
    UPDATE retest SET target = ${clear('target')}, reason = 'It redirects to ${path} now.' ${own};
    UPDATE asset SET redirect_location = ${clear('redirect_location')}, tool_details = ${clear('tool_details::text')}::jsonb ${own};
    INSERT INTO pending_upgrade SELECT '${team.teamId}', 'masking of ' || part FROM unnest('{evidence,retests,urls}'::text[]) part`);
  expect(await tablesWithSecret(team)).toEqual(['asset', 'evidence', 'finding', 'retest']);

  server.failStatementsWith(
    before[0]
      .map(({ id }) => id)
      .toSorted()
      .at(-1),
  );
  await expect(finishUpgrades(server.database)).rejects.toThrow('division by zero');
  expect(
    (await pool.query(`SELECT position FROM pending_upgrade ${own} AND step = 'masking of evidence'`)).rows[0]
      .position,
  ).toHaveLength(2);
  server.failStatementsWith(undefined);
  await finishUpgrades(server.database);
  expect([await tablesWithSecret(team), await picture()]).toEqual([[], before]);
  expect(await team.importFindings(file)).toMatchObject({ unchanged: 5 });
});
