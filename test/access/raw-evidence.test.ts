import { expect, test } from 'vitest';
import { site } from '../engine/support/servers.js';
import { newTeam } from '../support/client.js';
import { allowLoopback, base64, practiceMatch, PRACTICE_TEMPLATE } from '../support/practice.js';
import { probe } from '../support/records.js';

const FOUND = 'found-by-an-extractor';

test('what an extractor found reaches members by every way, and viewers by none', async () => {
  const team = await newTeam();
  await allowLoopback(team);
  const { url } = await site(() => ({ body: `password=${FOUND}` }));
  const source = `${PRACTICE_TEMPLATE.split(/^ *matchers/m)[0]}    extractors:\n      - { type: regex, regex: ['found-[a-z-]+'] }\n`;
  await team.importFindings([
    practiceMatch(url, { 'extracted-results': [FOUND], 'template-encoded': base64(source) }),
  ]);
  await team.importAssets([probe('a.example.com', { extracts: { password: [FOUND] }, words: 7 })]);
  await team.graphql('mutation { findingsRetest(filter: {isLive: true}) { retests { completed { id } } } }');
  const [{ id }] = await team.findings('id');

  const ways = [
    '/v1/scans/results',
    `/v1/scans/vuln/${id}`,
    '/v1/scans/results/export',
    '/v1/asset/enumerate/contents',
    '/v1/asset/enumerate/export',
    '{ findings { nodes { evidence { extractedResults } } } }',
    '{ retests { nodes { evidence { extractedResults } } } }',
    '{ assets { nodes { toolDetails } } }',
  ];
  async function showing(client) {
    const answers = await Promise.all(
      ways.map((way) => (way.startsWith('/') ? client.get(way) : client.graphql(way))),
    );
    return ways.filter((_way, index) => JSON.stringify(answers[index]).includes(FOUND));
  }
  const viewer = await team.withMember('VIEWER');
  expect([await showing(await team.withMember('MEMBER')), await showing(viewer)]).toEqual([ways, []]);
  expect(await viewer.assets('toolDetails', { hosts: ['a.example.com'] })).toMatchObject([
    { toolDetails: { httpx: { words: 7 } } },
  ]);
});
