import { hash } from 'node:crypto';
import { beforeEach, expect, test } from 'vitest';
import { site } from '../engine/support/servers.js';
import { newTeam } from '../support/client.js';
import { allowLoopback, base64, PRACTICE_TEMPLATE, practiceMatch } from '../support/practice.js';
import { day, match, pluck } from '../support/records.js';
import { loadLibrary, uploadTemplates } from '../support/templates.js';

let team, uploader, target, slug, original, changed;

beforeEach(async () => {
  team = await newTeam();
  await allowLoopback(team);
  uploader = await team.withKey({ access: 'UPLOAD' });
  target = await site(({ method, url }) =>
    method === 'GET' && url === '/debug' ? 'Practice debug console' : undefined,
  );
  // The public library is every team's.
  slug = `check-${team.teamId}`;
  original = PRACTICE_TEMPLATE.replace('practice-debug-page', slug);
  changed = original.replace('GET', 'DELETE');
});

const report = (client, source, number) =>
  client.importFindings([
    practiceMatch(target.url, {
      'template-id': slug,
      'template-encoded': source && base64(source),
      timestamp: day(number),
    }),
  ]);
const accept = (client, source) =>
  client.tryGraphql(`mutation { sourceAccept(digest: "${hash('sha256', source)}") { userErrors { code } } }`);

async function methodsOf(work) {
  target.requests.length = 0;
  await work();
  return [
    ...new Set(
      pluck(
        target.requests.filter(({ url }) => url === '/debug'),
        'method',
      ),
    ),
  ];
}
const retest = () =>
  methodsOf(() =>
    team.graphql(
      'mutation { findingsRetest(filter: {hosts: ["127.0.0.1"]}) { retests { completed { id } } } }',
    ),
  );
const scan = () =>
  methodsOf(async () => {
    await team.graphql(
      `mutation { scanCreate(input: {targets: ["${target.url}"], templates: ["${slug}"]}) { scan { id } } }`,
    );
    await expect
      .poll(() => team.graphql('{ scans(filter: {statuses: [RUNNING]}) { totalCount } }'))
      .toEqual({ totalCount: 0 });
  });

test.each([
  ["a member's scan sent", () => report(team, original, 1), ['GET']],
  ['the same key sent before', () => report(uploader, original, 1), ['GET']],
  ['a member loaded', () => uploadTemplates(team, original), ['GET']],
  ['the public library has', () => loadLibrary(team, { [`http/${slug}.yaml`]: original }), ['GET']],
  ["a member's scan left out", () => report(team, undefined, 1), []],
])(
  'a result does not replace the source that %s, until a member accepts it',
  async (_name, prepare, methods) => {
    await prepare();
    await report(uploader, changed, 2);
    // Deleting a finding clears away the definitions that none uses.
    await team.importFindings([match('other.example.com')]);
    await team.graphql(
      'mutation { findingsDelete(filter: {hosts: ["other.example.com"]}) { deletedCount } }',
    );
    expect(await retest()).toEqual(methods);
    expect(await team.findings('status definition { unacceptedDigest }')).toEqual([
      { status: 'OPEN', definition: { unacceptedDigest: hash('sha256', changed) } },
    ]);

    for (const client of [uploader, await team.withMember('VIEWER')])
      expect((await accept(client, changed)).errors).toMatchObject([{ extensions: { code: 'FORBIDDEN' } }]);
    expect((await accept(team, 'something else')).data.sourceAccept.userErrors).toEqual([
      { code: 'NOT_FOUND' },
    ]);
    await accept(team, changed);
    expect(await retest()).toEqual(['DELETE']);
    expect(
      await team.graphql('{ auditEntries(filter: {actions: [SOURCE_ACCEPTED]}) { totalCount } }'),
    ).toEqual({ totalCount: 1 });
  },
);

test("a first source runs when a member asks, and leaving the source out does not swap a member's for the key's template", async () => {
  await report(uploader, original, 1);
  expect([await retest(), await team.findings('definition { unacceptedDigest }')]).toEqual([
    ['GET'],
    [{ definition: { unacceptedDigest: null } }],
  ]);
  await report(team, original, 2);
  await uploadTemplates(uploader, changed);
  await report(uploader, undefined, 3);
  expect(await retest()).toEqual(['GET']);
});

test("a member's template is not overwritten by either route, and the key is told", async () => {
  await uploadTemplates(team, original);
  const refusal = { rejected: [{ reason: expect.stringContaining('cannot replace') }] };
  expect(await uploadTemplates(uploader, changed)).toMatchObject(refusal);
  expect(await uploader.rest('POST', '/v1/import/templates', changed)).toMatchObject(refusal);
  expect(await uploader.rest('POST', '/v1/import/templates', original)).toMatchObject({ unchanged: 1 });
  expect(await scan()).toEqual(['GET']);
});

test("the key's template does not stand in for a public one", async () => {
  await loadLibrary(team, { [`http/${slug}.yaml`]: original });
  await uploadTemplates(uploader, changed);
  expect([await scan(), await retest()]).toEqual([['GET'], ['GET']]);
});

test('a template that the key has changed runs only once it is accepted', async () => {
  await uploadTemplates(uploader, original);
  expect(await scan()).toEqual(['GET']);
  await uploadTemplates(uploader, changed);
  await uploadTemplates(uploader, changed);
  expect([await scan(), await retest()]).toEqual([[], []]);
  await accept(team, changed);
  expect(await retest()).toEqual(['DELETE']);
});
