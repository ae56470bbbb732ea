import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { newTeam } from '../support/client.js';
import { corpusPath } from '../support/corpus.js';
import { newDatabase, serveForTest } from '../support/instances.js';
import { match } from '../support/records.js';

test('the library loads with nothing refused, and one query goes from a CVE to its KEV entry, findings and assets', async () => {
  const team = await newTeam(await serveForTest(await newDatabase()));
  const load = async () =>
    JSON.parse(
      (await team.cli(['import', 'templates', '--public', '--json', corpusPath('templates.tar.gz')])).stdout,
    );
  expect(await load()).toMatchObject({ created: 3534, rejected: [] });
  expect(await load()).toMatchObject({ unchanged: 3534 });

  const { total, facets } = await team.get('/v2/template/search');
  expect([total, facets.type.total, facets.severity.total + facets.severity.missing]).toEqual([
    3534, 3534, 3534,
  ]);

  await team.rest(
    'POST',
    '/v1/import/feed',
    readFileSync(corpusPath('feeds/kev/known_exploited_vulnerabilities.json')),
  );
  await team.importFindings([match('app.example.com', { 'template-id': 'CVE-2021-44228' })]);
  expect(
    await team.graphql(
      '{ vulnerability(id: "CVE-2021-44228") { kevEntries { addedAt } findings { nodes { priority } } assets { nodes { name } } } }',
    ),
  ).toEqual({
    kevEntries: [{ addedAt: '2021-12-10T00:00:00.000Z' }],
    findings: { nodes: [{ priority: 1 }] },
    assets: { nodes: [{ name: 'app.example.com:443' }] },
  });
});
