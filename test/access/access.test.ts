import { beforeEach, describe, expect, test } from 'vitest';
import { createClient, newTeam } from '../support/client.js';
import { match, pluck, probe } from '../support/records.js';

let team;

beforeEach(async () => {
  team = await newTeam();
});

const codeOf = async (client, query) => {
  const { data, errors } = await client.tryGraphql(query);
  return errors?.[0].extensions.code ?? Object.values(data)[0]?.userErrors?.[0]?.code ?? 'OK';
};

const ACTIONS = {
  identify: '{ viewer { role } }',
  read: '{ findings { totalCount } }',
  makeKey: 'mutation { apiKeyCreate(input: {name: "k"}) { userErrors { code } } }',
  import: 'mutation { assetsImport(content: "a.example.com") { receipt { created } userErrors { code } } }',
  triage: 'mutation { findingsSetStatus(filter: {ids: []}, status: FIXED) { userErrors { code } } }',
  deleteInBulk: 'mutation { findingsDelete(filter: {ids: []}) { userErrors { code } } }',
  addMember: 'mutation { memberSet(email: "new@example.com", role: VIEWER) { userErrors { code } } }',
  setScope: 'mutation { scopeAdd(entries: ["example.com"]) { userErrors { code } } }',
};

test.each([
  ['a viewer', () => team.withMember('VIEWER'), 'identify read makeKey'],
  ['a member', () => team.withMember('MEMBER'), 'identify read makeKey import triage'],
  ['an admin', () => team.withMember('ADMIN'), 'identify read makeKey import triage deleteInBulk addMember'],
  ['an operator', () => team, Object.keys(ACTIONS).join(' ')],
  [
    "an operator's pinned key",
    () => team.withKey({ isPinned: true }),
    'identify read makeKey import triage deleteInBulk addMember',
  ],
  ["an operator's reading key", () => team.withKey({ access: 'READ' }), 'identify read'],
  ["an operator's uploading key", () => team.withKey({ access: 'UPLOAD' }), 'identify import'],
  ["a viewer's uploading key", () => team.withMember('VIEWER', { access: 'UPLOAD' }), 'identify'],
])('what %s may do', async (_who, getClient, allowed) => {
  const client = await getClient();
  const codes = {};
  for (const [action, query] of Object.entries(ACTIONS)) codes[action] = await codeOf(client, query);
  expect(codes).toEqual(
    Object.fromEntries(
      Object.keys(ACTIONS).map((action) => [
        action,
        allowed.split(' ').includes(action) ? 'OK' : 'FORBIDDEN',
      ]),
    ),
  );
});

test('a viewer sees no raw request or response by any path', async () => {
  const raw = 'raw-marker';
  await team.importFindings([
    match('a.example.com', {
      request: raw,
      response: raw,
      'curl-command': raw,
      interaction: { 'raw-request': raw },
    }),
  ]);
  await team.importAssets([probe('a.example.com', { body: raw, raw_header: raw, request: raw })]);
  const everything = async (client) =>
    JSON.stringify([
      await client.get('/v1/scans/results?asset_metadata=true'),
      await client.findings('evidence { matchedAt details }'),
    ]);
  expect((await everything(await team.withMember('MEMBER'))).split(raw)).toHaveLength(6);
  expect(await everything(await team.withMember('VIEWER'))).not.toContain(raw);
});

test('an uploading key cannot read through its receipt', async () => {
  const { id } = await team.importFindings([match('a.example.com')]);
  const uploader = await team.withKey({ access: 'UPLOAD' });
  for (const field of ['findings { totalCount }', 'receipts { totalCount }', 'summary { findingCount }']) {
    expect(
      await codeOf(
        uploader,
        `mutation { findingsImport(scanId: "${id}", content: "") { receipt { scan { ${field} } } } }`,
      ),
    ).toBe('FORBIDDEN');
  }
});

describe('keys', () => {
  const statusOf = async (client, headers = {}) =>
    (await client.request('GET', '/v1/user', undefined, headers)).status;

  test('are 36 characters, and come in any of three headers', async () => {
    const { key } = await team.withKey();
    const anonymous = createClient({ url: team.url, key: undefined });
    expect(key).toHaveLength(36);
    for (const headers of [{ 'X-API-Key': key }, { 'X-PDCP-Key': key }, { Authorization: `Bearer ${key}` }]) {
      expect(await statusOf(anonymous, headers)).toBe(200);
    }
    expect(await statusOf(anonymous, { 'X-API-Key': key.toUpperCase() })).toBe(401);
  });

  test('stop working when revoked or expired', async () => {
    const member = await team.withMember('MEMBER');
    const shortLived = await member.withKey({ expiresAt: new Date(Date.now() + 5000).toISOString() });
    const [{ id }] = await member.graphql('{ apiKeys { id } }');
    await member.graphql(`mutation { apiKeyRevoke(id: "${id}") { apiKey { revokedAt } } }`);
    expect(await member.request('GET', '/v1/user')).toMatchObject({
      status: 401,
      body: { message: 'The API key has been revoked.' },
    });
    await expect
      .poll(async () => (await shortLived.request('GET', '/v1/user')).body.message, { interval: 500 })
      .toBe('The API key has expired.');
  });

  test('cannot make a key that reaches further or lasts longer', async () => {
    const limited = await team.withKey({ isPinned: true, expiresAt: '2999-01-01' });
    const create = (input) =>
      `mutation { apiKeyCreate(input: {name: "k", ${input}}) { apiKey { expiresAt pinnedTeam { id } } userErrors { code } } }`;
    expect(await codeOf(limited, create('isPinned: false'))).toBe('FORBIDDEN');
    expect(await codeOf(limited, create('expiresAt: "2999-01-02"'))).toBe('INVALID_INPUT');
    expect((await limited.graphql(create(''))).apiKey).toEqual({
      expiresAt: '2999-01-01T00:00:00.000Z',
      pinnedTeam: { id: team.teamId },
    });
  });

  test("that an admin makes for a member reach no further than the admin's team", async () => {
    const other = await newTeam();
    const admin = await team.withMember('ADMIN');
    const { email } = await other.withMember('ADMIN');
    await admin.graphql(`mutation { memberSet(email: "${email}") { userErrors { code } } }`);
    await expect(admin.withKey({ userEmail: 'admin@localhost' })).rejects.toThrow("operator's key");
    const borrowed = await admin.withKey({ userEmail: email });
    expect(await statusOf(borrowed, { 'X-Team-Id': other.teamId })).toBe(403);
    expect(await codeOf(borrowed, ACTIONS.setScope)).toBe('FORBIDDEN');
    expect(pluck((await borrowed.get('/v1/user')).workspaces, 'team_id')).toEqual([team.teamId]);
    expect(await borrowed.graphql('{ apiKeys { pinnedTeam { id } } }')).toEqual([
      { pinnedTeam: { id: team.teamId } },
    ]);
  });

  test("of others are out of a member's reach", async () => {
    const [first, second] = [await team.withMember('MEMBER'), await team.withMember('MEMBER')];
    const [{ id }] = await second.graphql('{ apiKeys { id } }');
    expect(await codeOf(first, `mutation { apiKeyRevoke(id: "${id}") { userErrors { code } } }`)).toBe(
      'NOT_FOUND',
    );
    await expect(first.withKey({ userEmail: second.email })).rejects.toThrow('needs the admin role');
  });
});

describe('teams', () => {
  test('X-Team-Id picks one of yours, and the one that the key was made in is the default', async () => {
    const [member, second, foreign] = [await team.withMember('MEMBER'), await newTeam(), await newTeam()];
    await second.graphql(
      `mutation { memberSet(email: "${member.email.toUpperCase()}", role: VIEWER) { userErrors { code } } }`,
    );
    const asked = (teamId) => createClient({ ...member, teamId }).request('GET', '/v1/user');
    expect((await asked('none')).body).toMatchObject({
      email: member.email,
      role: 'member',
      workspaces: [
        { team_id: team.teamId, role: 'member', active: true, default: true, member_count: 2 },
        { team_id: second.teamId, role: 'viewer', active: false, default: false },
      ],
    });
    expect((await asked(second.teamId)).body.role).toBe('viewer');
    expect(await asked(foreign.teamId)).toEqual({ ...(await asked('0'.repeat(20))), status: 403 });
  });

  test('another team cannot draw in uploads by adding a user first', async () => {
    const other = await newTeam();
    const { email } = await other.withMember('MEMBER');
    await team.graphql(`mutation { memberSet(email: "${email}") { userErrors { code } } }`);
    await createClient({ ...(await team.withKey({ userEmail: email })), teamId: undefined }).importFindings([
      match('a.example.com'),
    ]);
    expect([await team.count('findings'), await other.count('findings')]).toEqual([1, 0]);
  });

  test('adding a member again keeps their role, and no team can take the name of another', async () => {
    const admin = await team.withMember('ADMIN');
    expect((await team.cli(['team', 'add-member', admin.email, '--json'])).stdout).toContain(
      '"role":"ADMIN"',
    );
    expect(await codeOf(admin, 'mutation { teamRename(name: "default") { userErrors { code } } }')).toBe(
      'CONFLICT',
    );
  });

  test('a removed member loses access, and their pinned keys stay dead if they return', async () => {
    const member = await team.withMember('MEMBER');
    const pinned = await member.withKey({ isPinned: true });
    await team.graphql(`mutation { memberRemove(email: "${member.email}") { userErrors { code } } }`);
    expect(await member.request('GET', '/v1/scans')).toMatchObject({ status: 403 });
    await team.graphql(
      `mutation { memberSet(email: "${member.email}", role: MEMBER) { userErrors { code } } }`,
    );
    expect(await member.request('GET', '/v1/scans')).toMatchObject({ status: 200 });
    expect(await pinned.request('GET', '/v1/scans')).toMatchObject({ status: 401 });
  });

  test.each([
    'memberRemove(email: "admin@localhost")',
    'memberSet(email: "admin@localhost", role: MEMBER)',
    'memberSetOperator(email: "admin@localhost", isOperator: false)',
  ])('the last admin and operator stay: %s', async (call) => {
    expect(await codeOf(team, `mutation { ${call} { userErrors { code } } }`)).toBe('CONFLICT');
    expect(await team.graphql('{ members { role user { isOperator } } }')).toEqual([
      { role: 'ADMIN', user: { isOperator: true } },
    ]);
  });
});

describe('scope', () => {
  const change = (mutation, entries) =>
    team.graphql(
      `mutation ($entries: [String!]!) { ${mutation}(entries: $entries) { scope { value } userErrors { code } } }`,
      { entries },
    );

  test('entries are stored in one spelling', async () => {
    const { scope } = await change('scopeAdd', [
      '*.Example.COM.',
      'example.com',
      '192.0.2.77/24',
      '2001:DB8::1',
    ]);
    expect(pluck(scope, 'value')).toEqual(['example.com', '192.0.2.0/24', '2001:db8::1/128']);
    expect(pluck((await change('scopeRemove', ['EXAMPLE.com', '192.0.2.0/24'])).scope, 'value')).toEqual([
      '2001:db8::1/128',
    ]);
    expect((await change('scopeRemove', ['example.org'])).userErrors).toEqual([{ code: 'NOT_FOUND' }]);
  });

  test.each(['co.uk', '192.0.2.0/33', '192.0.2', 'https://example.com/', ''])(
    '%j is refused, with the rest of its list',
    async (entry) => {
      expect((await change('scopeAdd', ['example.com', entry])).userErrors).toEqual([
        { code: 'INVALID_INPUT' },
      ]);
      expect(await team.graphql('{ scope { value } }')).toEqual([]);
    },
  );
});
