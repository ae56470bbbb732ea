import { beforeEach, describe, expect, test } from 'vitest';
import { createClient, newTeam } from '../support/client.js';
import { pluck } from '../support/records.js';
import { template, uploadTemplates } from '../support/templates.js';

let team;

beforeEach(async () => {
  team = await newTeam();
});

describe('uploading', () => {
  test('accounts for every file', async () => {
    const aiMeta = { model_used: 'none', is_template_by_human: true };
    const reply = await uploadTemplates(
      team,
      { template: template('one'), dir: 'team/web', filename: 'one.yaml', ai_meta: aiMeta },
      { template: template('ONE'), filename: 'again.yaml' },
      { template: template('two', { severity: 'grave' }), filename: 'two.yaml' },
      { template: '# Notes: [', filename: 'README.md' },
      { template: 'just: settings' },
      {},
    );
    expect(reply).toMatchObject({
      total_files: 6,
      inserted: 1,
      insert_errors: 1,
      invalid_templates: 1,
      not_templates: 3,
      templates: [
        {
          id: 'one',
          dir: 'team/web',
          filename: 'one.yaml',
          ai_meta: aiMeta,
          template_type: 'user',
          raw: template('one'),
        },
      ],
    });
    expect(reply.rejected.slice(0, 2)).toEqual([
      {
        file: 'again.yaml',
        line: 1,
        counted_as: 'insert_errors',
        reason: expect.stringContaining('team/web/one.yaml'),
      },
      {
        file: 'two.yaml',
        line: 5,
        counted_as: 'invalid_templates',
        reason: expect.stringContaining('"grave"'),
      },
    ]);
  });

  test('again updates, and keeps the uri', async () => {
    const [{ uri }] = (await uploadTemplates(team, template('one'))).templates;
    expect(await uploadTemplates(team, template('one', { name: 'Renamed' }))).toMatchObject({ inserted: 1 });
    expect(await team.get('/v1/template?fields=name,uri')).toMatchObject({
      total: 1,
      results: [{ name: 'Renamed', uri }],
    });
    for (const id of [uri, 'ONE'])
      expect((await team.get(`/v1/template/${id}`)).template.name).toBe('Renamed');
  });

  const bomb = Array.from(
    { length: 30 },
    (_, level) => `k${level + 1}: &k${level + 1} [*k${level}, *k${level}, *k${level}]`,
  ).join('\n');

  test.each([
    ['an alias bomb', `${template('a')}k0: &k0 [x]\n${bomb}`, /unsafe YAML/, 1],
    [
      'an alias of itself',
      'id: a\ninfo: &i\n  name: A\n  metadata: {self: *i}\nhttp: [{path: []}]',
      /nested over|unsafe YAML/,
      1,
    ],
    ['deep nesting', `id: a\ninfo: ${'['.repeat(1_000_000)}`, /nested over the limit of 64/, 2],
    ['a tag that runs code', 'id: a\ninfo: !!js/function "f() {}"', /tag .* is not allowed/, 2],
    ['a repeated key', `id: a\n${template('b')}`, /"id" is repeated/, 2],
    ['two documents', `${template('a')}---\n${template('b')}`, /second YAML document/, 14],
    ['tabs', 'id: a\ninfo:\n\tname: A', /not valid YAML/, 3],
    ['a NUL', `${template('a')}#\0`, /not UTF-8 text/, 1],
    ['no name', 'id: a\ninfo:\n  author: me\nhttp: [{}]', /no info.name/, 3],
    ['no requests', 'id: a\ninfo:\n  name: A', /no requests/, 1],
    ['an id with a slash', template('../a'), /the id/, 1],
    ['over 8 MB', `${template('a')}#${'x'.repeat(11 * 2 ** 20)}`, /limit of 8 MB/, 1],
  ])('refuses %s, with the reason and line', async (_what, source, reason, line) => {
    expect(await uploadTemplates(team, source, template('sound'))).toMatchObject({
      inserted: 1,
      invalid_templates: 1,
      rejected: [{ line, reason: expect.stringMatching(reason) }],
    });
  });

  test('refuses more than 10,000 files, and viewers', async () => {
    const templates = Array.from({ length: 10_001 }, () => ({}));
    expect(await team.request('POST', '/v2/template/user/upload', { templates })).toMatchObject({
      status: 413,
      body: { param: 'templates' },
    });
    await expect(uploadTemplates(await team.withMember('VIEWER'), template('a'))).rejects.toThrow('403');
  });

  test('works from the command line', async () => {
    expect(await team.cli(['import', 'templates'], { input: template('piped') })).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('1 created'),
    });
    expect(pluck((await team.get('/v1/template')).results, 'id')).toEqual(['piped']);
  });
});

describe('sharing', () => {
  let outsider, otherTeam;

  beforeEach(async () => {
    await uploadTemplates(team, template('ours'));
    otherTeam = await newTeam();
    outsider = await otherTeam.withMember('VIEWER');
  });

  const share = async (terms) =>
    (await team.rest('POST', '/v1/template/share', { template_id: 'ours', ...terms })).result.template_id;
  const statusFor = async (client, id) => (await client.request('GET', `/v1/template/share/${id}`)).status;

  test('unlisted is for anyone with a key and the id, until it is revoked', async () => {
    const id = await share({ share_type: 'unlisted', ttl: '1d' });
    await uploadTemplates(team, template('ours', { name: 'Revised' }));
    expect((await outsider.get(`/v1/template/share/${id}`)).result).toMatchObject({
      id: 'ours',
      name: 'Revised',
      raw: template('ours', { name: 'Revised' }),
      template_type: 'shared',
      share_type: 'unlisted',
      ttl: '1d',
      users_email: [],
      organizations: [],
    });
    expect((await outsider.get(`/v1/template/share/${id}?fields=ttl`)).result).toEqual({ ttl: '1d' });
    expect([
      await statusFor(outsider, 'ours'),
      await statusFor(createClient({ url: team.url, key: undefined }), id),
    ]).toEqual([404, 401]);
    expect(await otherTeam.request('DELETE', `/v1/template/share/${id}`)).toMatchObject({ status: 404 });

    await team.rest('DELETE', `/v1/template/share/${id}`);
    expect(await share({ share_type: 'unlisted' })).not.toBe(id);
    expect(await statusFor(outsider, id)).toBe(404);
  });

  test('to users or to teams is for those alone', async () => {
    const colleague = await otherTeam.withMember('VIEWER');
    const stranger = await (await newTeam()).withMember('ADMIN');
    const id = await share({ share_type: 'users', emails: [outsider.email.toUpperCase()] });
    const statuses = () =>
      Promise.all([outsider, colleague, stranger].map((client) => statusFor(client, id)));
    expect(await statuses()).toEqual([200, 404, 404]);

    await stranger.graphql(`mutation { memberSet(email: "${outsider.email}") { userErrors { code } } }`);
    expect(await statusFor(await stranger.withKey({ userEmail: outsider.email }), id)).toBe(404);

    await team.rest('PATCH', `/v1/template/share/${id}`, {
      share_type: 'organization',
      organizations: [otherTeam.teamId],
    });
    expect(await statuses()).toEqual([200, 200, 404]);
    expect(await team.get('/v1/template/share')).toMatchObject({
      total: 1,
      results: [{ template_id: id, origin_template_id: 'ours', organizations: [otherTeam.teamId] }],
    });
  });

  test('really expires, and a link that has expired stays dead', async () => {
    const id = await share({ share_type: 'unlisted', ttl: '1s' });
    await expect.poll(() => statusFor(outsider, id), { interval: 250 }).toBe(404);
    expect(
      await team.request('PATCH', `/v1/template/share/${id}`, { share_type: 'unlisted', ttl: '1d' }),
    ).toMatchObject({ status: 404 });
    expect(await share({ share_type: 'unlisted', ttl: '1d' })).not.toBe(id);
  });

  test('ends with its template', async () => {
    const id = await share({ share_type: 'unlisted' });
    await team.rest('DELETE', '/v1/template/ours');
    expect(await statusFor(outsider, id)).toBe(404);
  });

  test.each([
    [{ share_type: 'unlisted', ttl: 'soon' }, 'ttl'],
    [{ share_type: 'unlisted', tll: '1d' }, 'tll'],
    [{ share_type: 'users' }, 'emails'],
    [{ share_type: 'unlisted', emails: ['a@example.com'] }, 'emails'],
    [{ share_type: 'organization', organizations: ['No such team'] }, 'organizations'],
  ])('%j is a 400', async (terms, param) => {
    expect(await team.request('POST', '/v1/template/share', { template_id: 'ours', ...terms })).toMatchObject(
      { status: 400, body: { param } },
    );
  });
});
