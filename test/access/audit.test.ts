import { expect, test } from 'vitest';
import { importLeaks, leak, newLeakTeam } from '../support/leaks.js';
import { hosts, match, pluck, probe } from '../support/records.js';

const entriesOf = async (team, filter = {}) =>
  (
    await team.graphql(
      'query ($filter: AuditEntryFilter) { auditEntries(filter: $filter, orderBy: [{field: CREATED}]) { nodes { action keyId details user { email } } } }',
      { filter },
    )
  ).nodes;

test('an operation that reads leaks gets one entry, however many rows and fields it has', async () => {
  const team = await newLeakTeam();
  await team.importAssets(hosts(5).map((host) => probe(host)));
  await importLeaks(
    team,
    hosts(5).map((host) => leak('ana@example.com', { url: `https://${host}/` })),
  );
  const member = await team.withMember('MEMBER');
  const [{ id: keyId }] = await member.graphql('{ apiKeys { id } }');
  await member.graphql('{ assets { totalCount } }');
  await member.graphql(
    '{ leaks(filter: {search: "ana"}) { totalCount } assets { nodes { leaks { nodes { id } } } } }',
  );
  await member.get('/v1/leaks/stats/email?email=ana@example.com');
  const by = { action: 'LEAKS_READ', keyId, user: { email: member.email } };
  expect(await entriesOf(team, { userEmails: [member.email] })).toEqual([
    { ...by, details: { reads: expect.toSatisfy((reads) => reads.length === 2) } },
    { ...by, details: { reads: [{ field: 'Query.emailLeakStatistics', email: 'ana@example.com' }] } },
  ]);
  expect((await entriesOf(team, { keyId }))[0].details.reads).toEqual(
    expect.arrayContaining([
      { field: 'Query.leaks', filter: { search: '***MASKED***' } },
      { field: 'Asset.leaks' },
    ]),
  );
});

test('changes to keys, members, scope and leaks, and bulk deletes, are recorded; refused ones are not', async () => {
  const team = await newLeakTeam();
  const member = await team.withMember('VIEWER');
  const [{ id: keyId }] = await member.graphql('{ apiKeys { id } }');
  await team.importFindings([match('a.example.com')]);
  await importLeaks(team, [leak('ana@example.com'), leak('ben@example.com')]);
  for (const call of [
    `apiKeyRevoke(id: "${keyId}")`,
    `memberSetOperator(email: "${member.email}", isOperator: false)`,
    `memberRemove(email: "${member.email}")`,
    'memberRemove(email: "admin@localhost")',
    'scopeRemove(entries: ["example.com"])',
    'findingsDelete(filter: {hosts: ["a.example.com"]})',
    'leaksSetStatus(filter: {usernames: ["ana@example.com"]}, status: FIXED)',
    'leaksDelete(filter: {})',
    'leaksDelete(filter: {statuses: [FIXED]})',
  ])
    await team.graphql(`mutation { ${call} { userErrors { code } } }`);
  const entries = await entriesOf(team);
  expect(entries.map(({ action, details }) => [action, details])).toMatchObject([
    ['SCOPE_ADDED', { entries: ['example.com'] }],
    ['MEMBER_SET', { email: member.email, role: 'VIEWER' }],
    ['KEY_CREATED', { keyId, access: 'FULL' }],
    ['LEAKS_IMPORTED', { created: 2 }],
    ['KEY_REVOKED', { keyId }],
    ['OPERATOR_SET', { isOperator: false }],
    ['MEMBER_REMOVED', { email: member.email }],
    ['SCOPE_REMOVED', { entries: ['example.com'] }],
    ['FINDINGS_DELETED', { filter: { hosts: ['a.example.com'] }, count: 1 }],
    ['LEAKS_STATUS_SET', { status: 'FIXED', changedCount: 1 }],
    ['LEAKS_DELETED', { count: 1 }],
  ]);
  expect(JSON.stringify(entries)).not.toContain(member.key);
  expect(pluck(await entriesOf(team, { actions: ['KEY_REVOKED'] }), 'action')).toEqual(['KEY_REVOKED']);
  expect(pluck((await team.get('/v1/leaks/domain')).data, 'username')).toEqual(['ben@example.com']);
});

test('a password pasted after a login is not recorded', async () => {
  const team = await newLeakTeam();
  const email = 'ana@example.com:hunter2';
  await team.get(`/v1/leaks/domain?email=${email}`);
  await team.get(`/v1/leaks/stats/email?email=${email}`);
  await team.rest('POST', '/v1/leaks/status', { email, status: 'fixed' });
  const entries = await entriesOf(team, { actions: ['LEAKS_READ', 'LEAKS_STATUS_SET'] });
  expect(JSON.stringify(pluck(entries, 'details')).match(/ana@[^"]*/g)).toEqual(
    Array(3).fill('ana@example.com'),
  );
});
