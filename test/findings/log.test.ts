import { beforeEach, expect, test } from 'vitest';
import { newTeam } from '../support/client.js';
import { day, match, miss, pluck } from '../support/records.js';
import { TRANSPORTS } from '../support/subscriptions.js';

const [A, B] = ['a.example.com', 'b.example.com'];
let team;

beforeEach(async () => {
  team = await newTeam();
  await team.importFindings([match(A), match(B)]);
});

test.each(['ACCEPTED_RISK', 'FALSE_POSITIVE', 'DUPLICATE', 'TRIAGED'])(
  '%s by filter leaves a fixed finding alone, unless the filter names that status',
  async (status) => {
    await team.importFindings([miss(A)]);
    expect(await team.setStatus({ templates: ['git-config'] }, status)).toMatchObject({
      matchedCount: 1,
      changedCount: 1,
    });
    expect(await team.findings('status fixedAt')).toEqual([
      { status: 'FIXED', fixedAt: new Date(day(8)).toISOString() },
      { status, fixedAt: null },
    ]);
    await team.setStatus({ templates: ['git-config'], statuses: ['FIXED'] }, status);
    expect(pluck(await team.findings('status'), 'status')).toEqual([status, status]);
  },
);

test('the same status with a new reason is recorded once, and moves nothing', async () => {
  await team.importFindings([miss(A)]);
  const [{ id, fixedAt }] = await team.findings('id fixedAt');
  const counts = [];
  for (const reason of ['Deployed on Monday', 'Deployed on Monday', undefined, 'In release 4']) {
    counts.push((await team.setStatus({ ids: [id] }, 'FIXED', reason)).changedCount);
  }
  expect(counts).toEqual([0, 0, 0, 0]);
  expect((await team.findings('fixedAt history { nodes { from to reason } }'))[0]).toMatchObject({
    fixedAt,
    history: {
      nodes: [
        { from: 'fixed', to: 'fixed', reason: 'In release 4' },
        { reason: 'Deployed on Monday' },
        { from: 'open' },
      ],
    },
  });
});

test('a subscriber hears of a new finding, and history lists that when asked', async () => {
  const { events } = await TRANSPORTS['server-sent events'](
    team,
    'subscription { findingChanged { kind to finding { host } } }',
  );
  await team.importFindings([match(A), match('c.example.com')]);
  await expect
    .poll(() => events)
    .toEqual([
      { data: { findingChanged: { kind: 'CREATED', to: 'open', finding: { host: 'c.example.com' } } } },
    ]);
  expect(
    (
      await team.findings('history { totalCount } born: history(filter: {kinds: [CREATED]}) { totalCount }')
    )[2],
  ).toEqual({ history: { totalCount: 0 }, born: { totalCount: 1 } });
});

test('a check that proves nothing leaves the last conclusive verdict as it was', async () => {
  const verdicts = async () => pluck(await team.findings('lastConclusiveVerdict'), 'lastConclusiveVerdict');
  await team.importFindings([miss(A)]);
  await team.importFindings([A, B].map((host) => miss(host, { error: 'timeout', timestamp: day(9) })));
  expect(await verdicts()).toEqual(['NOT_REPRODUCED', 'STILL_PRESENT']);
  expect((await team.graphql('{ findingStats { goneCount } }')).goneCount).toBe(1);
  await team.importFindings([match(A, { timestamp: day(10) })]);
  expect(await verdicts()).toEqual(['STILL_PRESENT', 'STILL_PRESENT']);
});

test('a fix that is taken back is no regression, even of a finding that has regressed before', async () => {
  await team.importFindings([miss(A)]);
  await team.importFindings([match(A, { timestamp: day(9) })]);
  const since = new Date(Date.now() + 1).toISOString();
  await expect.poll(() => new Date().toISOString() > since).toBe(true);
  const { id } = await team.importFindings([miss(A, { timestamp: day(10) })]);
  await team.importFindings([match(A, { timestamp: day(10, '09:00:01') })], id);
  expect(await team.graphql(`{ changes(since: "${since}") { regressedFindings { totalCount } } }`)).toEqual({
    regressedFindings: { totalCount: 0 },
  });
  expect((await team.findings('status'))[0]).toEqual({ status: 'OPEN' });
});
