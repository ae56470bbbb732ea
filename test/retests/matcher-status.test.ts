// Existing clients read `matcher_status: false` as fixed.
import { expect, test } from 'vitest';
import { deadServer, site } from '../engine/support/servers.js';
import { newTeam } from '../support/client.js';
import { allowLoopback, base64, PRACTICE_TEMPLATE, practiceMatch } from '../support/practice.js';

const statusesIn = (result) => [
  result.matcher_status,
  ...[result.event].flat().map((event) => event['matcher-status']),
];

test("matcher_status is everywhere the finding's last conclusive result", async () => {
  const team = await newTeam();
  await allowLoopback(team);
  let answer;
  const { url } = await site(() => answer);
  const scan = await team.importFindings([practiceMatch(url)]);
  const [{ id }] = await team.findings('id');
  await team.rest('PATCH', '/v1/scans/vulns/labels', { ids: [id], labels: ['web'] });

  for (const [reply, verdict, expected] of [
    [{ status: 503 }, 'inconclusive', true],
    [undefined, 'not_reproduced', false],
    [{ status: 503 }, 'inconclusive', false],
    ['Practice debug console', 'still_present', true],
  ]) {
    answer = reply;
    const retests = [
      await team.rest('POST', `/v1/scans/${id}/retest`),
      await team.rest('POST', '/v1/retest', { vuln_id: id }),
      await team.get(`/v1/retest/${id}`),
    ].map(({ results }) => results);
    expect(retests.map((each) => each.verdict)).toEqual([verdict, verdict, verdict]);
    const results = [
      ...retests,
      await team.get(`/v1/scans/vuln/${id}`),
      (await team.get('/v1/scans/results')).data[0],
      (await team.get(`/v1/scans/result/${scan.id}`)).data[0],
      (await team.get(`/v1/scans/vuln/${id}/changelogs`)).data[0],
      (await team.get('/v1/scans/results/export'))[0],
    ];
    expect(new Set(results.flatMap(statusesIn))).toEqual(new Set([expected]));
    expect((await team.get('/v1/scans/results/stats')).stats.matched).toBe(Number(expected));
  }
});

test('an inconclusive ad-hoc retest never reads as fixed', async () => {
  const team = await newTeam();
  await allowLoopback(team);
  const target = (await deadServer()).url.replace(/^\w+/, 'http');
  const { results } = await team.rest('POST', '/v1/retest', {
    target,
    template_encoded: base64(PRACTICE_TEMPLATE),
  });
  expect([results.verdict, results.vuln_status, ...statusesIn(results)]).toEqual([
    'inconclusive',
    undefined,
    true,
    true,
  ]);
});
