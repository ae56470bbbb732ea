import { expect, test } from 'vitest';
import { DAY_MS, HOUR_MS } from '../../src/primitives/time.js';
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
  { owners: ['Shop'], priorities: [1, 2], isLive: true },
  { isUnowned: true, templates: ['t0'] },
  { isOverdue: true },
  { isOverdue: false, owners: ['Shop'] },
  { isLive: true, news: { kind: 'ARRIVED', since: day(1) } },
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
  const ownerCounts = (filter) =>
    team.graphql(
      'query ($filter: FindingFilter) { assetOwnerCounts(filter: $filter) { liveCount overdueCount dueSoonCount } }',
      { filter },
    );
  expect(await ownerCounts({})).toEqual(await ownerCounts({ hosts: HOSTS }));
  const { nodes } = await team.graphql(
    '{ assets(orderBy: [{field: LIVE_FINDING_COUNT}]) { nodes { id liveFindingCount } } }',
  );
  expect(nodes).toHaveLength(HOSTS.length);
  expect(nodes).toEqual(
    nodes.toSorted(
      (first, second) => first.liveFindingCount - second.liveFindingCount || (first.id < second.id ? -1 : 1),
    ),
  );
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

const total = async (team, filter) =>
  (
    await team.graphql('query ($filter: FindingFilter) { findings(filter: $filter) { totalCount } }', {
      filter,
    })
  ).totalCount;

test('a count by the day is exact to the moment', async () => {
  const team = await newTeam();
  // A critical finding has 14 days.
  const dueIn = (host, milliseconds) =>
    match(host, {
      info: { severity: 'critical', tags: [] },
      timestamp: new Date(Date.now() - 14 * DAY_MS + milliseconds).toISOString(),
    });
  const offsets = [-2 * DAY_MS, -1000, HOUR_MS, 2 * DAY_MS, 3 * DAY_MS - 1000, 3 * DAY_MS + HOUR_MS];
  await team.importFindings(offsets.map((offset, index) => dueIn(HOSTS[index], offset)));
  expect([await total(team, { isOverdue: true }), await total(team, { isOverdue: false })]).toEqual([2, 4]);
  expect(await team.graphql('{ assetOwnerCounts { liveCount overdueCount dueSoonCount } }')).toEqual([
    { liveCount: 6, overdueCount: 2, dueSoonCount: 3 },
  ]);

  const since = new Date().toISOString();
  await team.importFindings([match(HOSTS[7])]);
  expect(await total(team, { news: { kind: 'ARRIVED', since } })).toBe(1);
});

test('what is fixed or back since a moment is the same by the filter as by the log', async () => {
  const team = await newTeam();
  const on = (...indexes) => ({ hosts: indexes.map((index) => HOSTS[index]) });
  const seeAgain = ({ hosts: names }) =>
    team.importFindings(names.map((host) => match(host, { timestamp: new Date().toISOString() })));
  await team.importFindings(HOSTS.map((host) => match(host, { timestamp: day(1) })));
  await team.setStatus(on(0, 1), 'FIXED');
  const since = new Date().toISOString();
  await team.setStatus(on(2, 3, 4, 5, 6, 7), 'FIXED');
  await seeAgain(on(1, 3, 4, 5, 6));
  await team.setStatus(on(4), 'FIXED');
  await team.setStatus(on(5, 6), 'FALSE_POSITIVE');
  await team.setStatus(on(6, 7), 'OPEN');

  const logged = await team.graphql(
    `{ changes(since: "${since}") { FIXED: fixedFindings { nodes { host } } REGRESSED: regressedFindings { nodes { host } } } }`,
  );
  for (const [kind, expected] of Object.entries({ FIXED: on(2, 4), REGRESSED: on(1, 3, 6) })) {
    expect(pluck(logged[kind].nodes, 'host').toSorted()).toEqual(expected.hosts);
    expect(pluck(await team.findings('host', { news: { kind, since } }), 'host').toSorted()).toEqual(
      expected.hosts,
    );
  }
});
