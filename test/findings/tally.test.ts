import { expect, test } from 'vitest';
import { newTeam } from '../support/client.js';
import { importOwners } from '../support/owners.js';
import { day, hosts, match, pluck } from '../support/records.js';

const HOSTS = hosts(12);
const SEVERITIES = ['low', 'critical', 'high'];
const FILTERS = [
  {},
  { isLive: true },
  { statuses: ['FIXED', 'TRIAGED'] },
  { severities: ['CRITICAL'], isRegression: true },
  { templates: ['t1', 't2'] },
  { tags: ['kev'] },
  { priorities: [2, 3] },
  { isUnowned: true, isLive: true },
  { owners: ['Shop'], severities: ['LOW', 'HIGH'] },
];

const scan = (date, shift) =>
  HOSTS.flatMap((host, index) =>
    [0, 1, 2].map((template) =>
      match(host, {
        'template-id': `t${template}`,
        timestamp: day(date),
        info: { severity: SEVERITIES[(index + template + shift) % 3], tags: template ? [] : ['kev'] },
      }),
    ),
  );

async function walk(team, filter, direction) {
  const ids = [];
  for (let after = null; ;) {
    const { totalCount, nodes, pageInfo } = await team.graphql(
      `query ($filter: FindingFilter, $after: String) {
        findings(filter: $filter, orderBy: [{field: PRIORITY, direction: ${direction}}], first: 7, after: $after) {
          totalCount nodes { id } pageInfo { hasNextPage endCursor } } }`,
      { filter, after },
    );
    ids.push(...pluck(nodes, 'id'));
    if (!pageInfo.hasNextPage) return { totalCount, ids };
    after = pageInfo.endCursor;
  }
}

/** Naming every host selects the same findings, but they have to be read one by one. */
async function expectSameAsUntallied(team) {
  for (const [index, filter] of FILTERS.entries()) {
    const direction = index % 2 ? 'ASC' : 'DESC';
    const tallied = await walk(team, filter, direction);
    expect(tallied, JSON.stringify(filter)).toEqual(await walk(team, { ...filter, hosts: HOSTS }, direction));
    expect(tallied.ids).toHaveLength(tallied.totalCount);
    const priorities = pluck(await team.findings('priority', filter), 'priority');
    expect(
      await team.graphql(
        'query ($filter: FindingFilter) { findingPriorityCounts(filter: $filter) { priority count } }',
        { filter },
      ),
    ).toEqual(
      [1, 2, 3, 4].map((priority) => ({
        priority,
        count: priorities.filter((each) => each === priority).length,
      })),
    );
  }
}

test('totals and the order by priority stay exact through every kind of write', async () => {
  const team = await newTeam();
  await importOwners(team, [`Shop,${HOSTS[0]},`]);
  await team.importFindings(scan(1, 0));
  await expectSameAsUntallied(team);

  await importOwners(team, [`Shop,${HOSTS[6]},`]);
  await expect.poll(() => team.findings('id', { owners: ['Shop'] })).toHaveLength(6);
  await team.setStatus({ hosts: HOSTS.slice(0, 5) }, 'FIXED');
  await team.setStatus({ hosts: HOSTS.slice(5, 8) }, 'TRIAGED');
  await expectSameAsUntallied(team);

  await team.importFindings(
    scan(2, 1)
      .slice(6)
      .map((record) => ({ ...record, timestamp: undefined })),
  );
  expect(await team.findings('id', { isRegression: true })).toHaveLength(9);
  await expectSameAsUntallied(team);

  const doomed = await team.findings('id', { templates: ['t1'] });
  await team.rest('DELETE', '/v1/scans/vulns', { ids: pluck(doomed, 'id') });
  expect(await team.count('findings')).toBe(24);
  await expectSameAsUntallied(team);
});
