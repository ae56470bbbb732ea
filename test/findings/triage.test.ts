import { beforeEach, expect, test } from 'vitest';
import { newTeam } from '../support/client.js';
import { hosts, match, pluck } from '../support/records.js';

let team, id, scanId;

beforeEach(async () => {
  team = await newTeam();
  scanId = (await team.importFindings(hosts(3).map((host) => match(host)))).id;
  [{ id }] = await team.findings('id');
});

const history = async () =>
  (await team.graphql(`{ finding(id: "${id}") { history { nodes { kind from to reason } } } }`)).history
    .nodes;
const mutate = (call, selection = '') =>
  team.graphql(`mutation { ${call} { ${selection} userErrors { code field } } }`);

test('a status is set with its reason, and by whom', async () => {
  const member = await team.withMember('MEMBER');
  const { finding } =
    await member.graphql(`mutation { findingSetStatus(id: "${id}", status: ACCEPTED_RISK, reason: " Behind the VPN ") {
    finding { status isLive history { nodes { from to reason user { email } receipt { id } } } } } }`);
  expect(finding).toEqual({
    status: 'ACCEPTED_RISK',
    isLive: false,
    history: {
      nodes: [
        {
          from: 'open',
          to: 'accepted_risk',
          reason: 'Behind the VPN',
          user: { email: member.email },
          receipt: null,
        },
      ],
    },
  });
});

test("a filter's worth is changed, and only what is new enters the history", async () => {
  await team.setStatus({ ids: [id] }, 'TRIAGED');
  expect(await team.setStatus({ domains: ['example.com'] }, 'TRIAGED', 'again')).toMatchObject({
    matchedCount: 3,
    changedCount: 2,
  });
  await team.setStatus({ domains: ['example.com'] }, 'TRIAGED', 'again');
  expect(await history()).toMatchObject([
    { from: 'triaged', to: 'triaged', reason: 'again' },
    { from: 'open' },
  ]);
});

test.each(['{}', '{hosts: [], search: " "}', '{asset: {findings: {}}}', '{firstSeen: {}}'])(
  'the filter %s changes and deletes nothing',
  async (filter) => {
    for (const call of [
      `findingsSetStatus(filter: ${filter}, status: FIXED)`,
      `findingsLabel(filter: ${filter}, labels: ["x"])`,
      `findingsDelete(filter: ${filter})`,
    ]) {
      expect((await mutate(call)).userErrors).toEqual([{ code: 'INVALID_INPUT', field: 'filter' }]);
    }
    expect(await team.findings('status labels')).toEqual(
      Array.from({ length: 3 }, () => ({ status: 'OPEN', labels: [] })),
    );
  },
);

test.each([
  '{ids: []}',
  '{hosts: [""]}',
  '{scanId: "", isLive: true}',
  '{domains: ["%"]}',
  '{search: "%"}',
  '{search: "\\u0000"}',
])('the filter %s selects nothing', async (filter) => {
  expect(await mutate(`findingsDelete(filter: ${filter})`, 'deletedCount')).toEqual({
    deletedCount: 0,
    userErrors: [],
  });
});

test('labels are added, removed and replaced without regard to case', async () => {
  const label = async (labels, mode) =>
    (
      await mutate(
        `findingLabel(id: "${id}", labels: ${JSON.stringify(labels)}, mode: ${mode})`,
        'finding { labels }',
      )
    ).finding?.labels;
  expect(await label([' PCI ', 'pci', 'web'], 'ADD')).toEqual(['PCI', 'web']);
  expect(await label(['Web', "o'clock {1}"], 'ADD')).toEqual(['PCI', 'web', "o'clock {1}"]);
  expect(await label(['pci'], 'REMOVE')).toEqual(['web', "o'clock {1}"]);
  expect(await label(['a,b'], 'ADD')).toBeUndefined();
  expect(await label([], 'REPLACE')).toEqual([]);
  expect(pluck(await history(), 'to')).toEqual([null, "web,o'clock {1}", "PCI,web,o'clock {1}", 'PCI,web']);
});

test('a ticket is linked, survives an import, and is unlinked', async () => {
  const url = 'https://tracker.example.com/SEC-1';
  await mutate(`findingLinkTicket(id: "${id}", tracker: "Jira", ticketId: "SEC-1", url: "${url}")`);
  await team.importFindings([match(hosts(1)[0], { issue_trackers: { jira: { id: 'OLD-1' } } })]);
  expect(await team.findings('tickets { tracker id url }', { hasTicket: true })).toEqual([
    { tickets: [{ tracker: 'jira', id: 'SEC-1', url }] },
  ]);
  await mutate(`findingUnlinkTicket(id: "${id}", tracker: "tracker_a")`);
  expect(await team.findings('id', { hasTicket: true })).toEqual([]);
  expect(await history()).toMatchObject([
    { kind: 'TICKET', from: `jira SEC-1 ${url}`, to: null },
    { from: null },
  ]);
  expect(
    (await mutate(`findingLinkTicket(id: "${id}", tracker: "jira", url: "javascript:alert(1)")`)).userErrors,
  ).toEqual([{ code: 'INVALID_INPUT', field: 'url' }]);
});

test('deleting a scan only unlinks its findings', async () => {
  const second = await team.importFindings([match(hosts(1)[0])]);
  expect((await mutate(`scansDelete(ids: ["${scanId}", "missing"])`)).userErrors).toMatchObject([
    { code: 'NOT_FOUND' },
  ]);
  expect(await mutate(`scanDelete(id: "${scanId}")`, 'deletedCount')).toMatchObject({ deletedCount: 1 });
  expect(pluck(await team.findings('latestScan { id }'), 'latestScan')).toEqual([
    { id: second.id },
    null,
    null,
  ]);
  expect(await team.count('importReceipts')).toBe(2);
});

test('a deleted finding leaves its asset, and comes back new', async () => {
  await team.setStatus({ ids: [id] }, 'FALSE_POSITIVE');
  await mutate(`findingsDelete(filter: {scanId: "${scanId}"})`);
  expect(pluck(await team.assets('liveFindingCount'), 'liveFindingCount')).toEqual([0, 0, 0]);
  expect(await team.importFindings([match(hosts(1)[0])])).toMatchObject({ created: 1, new_assets: 0 });
});
