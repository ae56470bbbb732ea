import { expect, test } from 'vitest';
import { newTeam } from '../support/client.js';
import { match, miss } from '../support/records.js';

test('findings are counted by attribute, and summed up', async () => {
  const team = await newTeam();
  const info = {
    name: 'Log4Shell',
    severity: 'critical',
    tags: ['rce', 'exposure'],
    classification: { 'cve-id': 'CVE-2021-44228' },
  };
  await team.importFindings([match('a.example.com'), match('b.example.com')]);
  const { id } = await team.importFindings([
    match('a.example.com', { 'template-id': 'log4shell', info, timestamp: undefined }),
    miss('b.example.com'),
  ]);
  expect(await team.get('/v1/scans/results/filters?type=template')).toMatchObject({
    new_matched: 1,
    data: [
      { value: 'git-config', name: 'Git config', severity: 'medium', count: 2 },
      { value: 'log4shell', name: 'Log4Shell', severity: 'critical', count: 1 },
    ],
  });
  const totals = {
    severity: 2,
    vuln_status: 2,
    host: 2,
    port: 1,
    target: 2,
    labels: 0,
    tags: 2,
    category: 0,
  };
  for (const [type, total] of Object.entries(totals)) {
    expect((await team.get(`/v1/scans/results/filters?type=${type}`)).total_results, type).toBe(total);
  }
  expect((await team.get('/v1/scans/results/stats')).stats).toMatchObject({
    total_count: 3,
    matched: 2,
    not_matched: 1,
    cves: 1,
    severity: { critical: 1, medium: 2, low: 0 },
    vuln_status: { open: 2, fixed: 1 },
    total_scan: 2,
    total_target: 2,
    total_template: 2,
  });
  expect((await team.get(`/v1/scans/results/stats?scan_id=${id}`)).stats.total_count).toBe(1);
});
