import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { newTeam } from '../support/client.js';
import { corpusPath } from '../support/corpus.js';
import { importFeed, recordOf } from '../support/feed-records.js';
import { newDatabase, serveForTest } from '../support/instances.js';

async function loadInOrder(files) {
  const team = await newTeam(await serveForTest(await newDatabase()));
  for (const file of files) {
    const receipt = await importFeed(team, readFileSync(corpusPath('feeds', file)), file);
    expect(receipt.rejected, file).toEqual([]);
    expect(receipt.read, file).toBeGreaterThan(0);
  }
  return team;
}

const everything = async (team) =>
  (await team.get('/v2/vulnerability/search?limit=10000&sort_asc=cve_id')).results;

test('every feed file loads with nothing refused, and alike in the opposite order', async () => {
  const files = readdirSync(corpusPath('feeds'), { recursive: true, encoding: 'utf8' }).filter((file) =>
    /\.(?:json|csv|gz)$/.test(file),
  );
  const [team, reversed] = [await loadInOrder(files), await loadInOrder(files.toReversed())];
  expect(await everything(reversed)).toEqual(await everything(team));

  expect((await team.get('/v2/vulnerability/search?q=is_kev:true')).total).toBe(1404);
  expect(await recordOf(team, 'CVE-2021-44228')).toMatchObject({
    vendor: 'Apache',
    cvss_score: 10,
    cvss_metrics: '3.1/AV:N/AC:L/PR:N/UI:N/S:C/C:H/I:H/A:H',
    cwe: expect.arrayContaining(['CWE-502']),
    kev: [{ added_date: '2021-12-10T00:00:00Z', known_ransomware_campaign_use: true }],
    is_poc: true,
  });
  expect(await recordOf(team, 'CVE-2020-5902')).toMatchObject({ epss_score: 0.97567 });
  expect(await recordOf(team, 'CVE-2024-40946')).toMatchObject({ vuln_status: 'rejected' });

  await team.importAssets(
    ['2.14.1', '2.17.1'].map((version, index) => ({
      url: `https://app${index}.example.com`,
      status_code: 200,
      tech: [`Apache Log4j:${version}`],
    })),
  );
  expect(
    await team.graphql(
      '{ vulnerability(id: "CVE-2021-44228") { possiblyAffectedAssets { nodes { host } } } }',
    ),
  ).toEqual({
    possiblyAffectedAssets: { nodes: [{ host: 'app0.example.com' }] },
  });
});
