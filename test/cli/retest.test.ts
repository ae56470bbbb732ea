import { beforeEach, expect, test } from 'vitest';
import { heldSite, socksProxy } from '../engine/support/servers.js';
import { newTeam } from '../support/client.js';
import {
  allowLoopback,
  base64,
  PRACTICE_TEMPLATE,
  practiceMatch,
  practiceSite,
} from '../support/practice.js';

let team, site, id;

async function findingAt(url, fields = {}) {
  await team.importFindings([practiceMatch(url, fields)]);
  return (await team.findings('id', { hosts: [url] }))[0].id;
}

beforeEach(async () => {
  team = await newTeam();
  await allowLoopback(team);
  site = await practiceSite();
  id = await findingAt(site.url);
});

const retest = (...args) => team.cli(['retest', ...args]);

test('shows the verdict and the new status, and exits with 0 only once it is fixed', async () => {
  expect(await retest(id)).toEqual({
    code: 3,
    stdout: expect.stringMatching(
      `\n${id} +still present +open +Debug page is public +${new URL(site.url).host}/debug\n`,
    ),
    stderr: expect.stringContaining('Retesting 1 finding.'),
  });
  site.isExposed = false;
  const { code, stdout } = await retest(id, '--json');
  expect([code, JSON.parse(stdout)]).toMatchObject([
    0,
    [{ verdict: 'NOT_REPRODUCED', finding: { id, status: 'FIXED' } }],
  ]);
});

test('waits for all that a filter selects, and gives each reason', async () => {
  site.isExposed = false;
  const slow = await heldSite(() => ({ status: 503 }));
  const slowId = await findingAt(slow.url);
  const running = retest('severity=high', 'vuln_status=live');
  await expect.poll(() => team.findings('id', { statuses: ['FIXED'] })).toEqual([{ id }]);
  slow.release();
  const { code, stdout } = await running;
  expect([code, ...stdout.trimEnd().split('\n')]).toEqual([
    4,
    expect.stringMatching(/^ID +VERDICT +STATUS +NAME +PLACE$/),
    expect.stringMatching(`^${slowId} +inconclusive +open `),
    expect.stringMatching(/^ {2}.*503/),
    expect.stringMatching(`^${id} +not reproduced +fixed \\(retested\\) `),
    expect.stringMatching(/^ {2}\S/),
    'Retested 2 findings: 1 inconclusive, 1 not reproduced.',
  ]);
  site.isExposed = true;
  expect(await retest(slowId, id)).toMatchObject({
    code: 3,
    stdout: expect.stringContaining('1 still present, 1 inconclusive'),
  });
});

test('goes through a tunnel until it is told to go directly', async () => {
  const proxy = await socksProxy();
  await team.graphql(
    `mutation { tunnelCreate(input: {name: "Office", url: "socks5://${proxy.address}"}) { tunnel { id } } }`,
  );
  expect(await retest(id, '--tunnel', 'office')).toMatchObject({ code: 3 });
  expect(proxy.asked.splice(0)).toContain(new URL(site.url).host);
  expect(await retest('severity=high', '--direct')).toMatchObject({ code: 3 });
  expect(proxy.asked).toEqual([]);
});

test('runs an intrusive template only when that is allowed', async () => {
  const source = PRACTICE_TEMPLATE.replace('tags: ', 'tags: intrusive,');
  const intrusiveId = await findingAt((await practiceSite()).url, { 'template-encoded': base64(source) });
  expect(await retest(intrusiveId)).toMatchObject({
    code: 4,
    stdout: expect.stringMatching(/unsupported.*\n.*intrusive/),
  });
  expect(await retest(intrusiveId, '--allow-intrusive')).toMatchObject({ code: 3 });
});

test.each([
  [[], 1, 'Say what to retest'],
  [['', 'severity=high'], 1, 'None may be blank'],
  [['time=all_time'], 1, 'would select everything'],
  [['severity=high', 'host='], 1, 'it is blank'],
  [['severity=high', 'hots=a.example.com'], 1, '"hots" is not a filter'],
  [['ID', 'unknown'], 1, 'There is no finding "unknown"'],
  [['ID', '--tunnel', ''], 1, 'There is no tunnel ""'],
  [['ID', 'severity=low'], 0, 'nothing was retested'],
])('with %j retests nothing, and says why', async (args, expectedCode, message) => {
  const { code, stdout, stderr } = await retest(...args.map((each) => (each === 'ID' ? id : each)));
  expect([code, stdout + stderr]).toEqual([expectedCode, expect.stringContaining(message)]);
  expect(await team.count('retests')).toBe(0);
});
