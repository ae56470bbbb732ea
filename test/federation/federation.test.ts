import { composeServices } from '@apollo/composition';
import { parse } from 'graphql';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { newTeam, onSubgraph } from '../support/client.js';
import { importFeed } from '../support/feed-records.js';
import { serveInProcess } from '../support/in-process.js';
import { importLeaks, leak, newLeakTeam } from '../support/leaks.js';
import { hosts, match, pluck, probe } from '../support/records.js';
import { loadLibrary, template, uploadTemplates } from '../support/templates.js';

const HOSTS = hosts(30);
const CVE_IDS = HOSTS.map((_host, index) => `CVE-2099-${1000 + index}`);
const SLUGS = HOSTS.map((_host, index) => `check-${index}`);
const IDS = ['Asset', 'Finding', 'Template', 'Vulnerability', 'Leak']
  .map((type) => `... on ${type} { id }`)
  .join(' ');

let server, team, assets, findings, templates, leaks;

const entitiesQuery = (selection) =>
  `query ($representations: [_Any!]!) { _entities(representations: $representations) { ${selection} } }`;
const entities = (client, representations, selection = IDS) =>
  client.graphql(entitiesQuery(selection), { representations });
const tryEntities = (client, representations) => client.tryGraphql(entitiesQuery(IDS), { representations });
const refer = (__typename, key) => ({ __typename, ...key });
const byId = (type, rows) => rows.map(({ id }) => refer(type, { id }));
const codesOf = ({ errors }) => errors.map(({ extensions }) => extensions?.code);

beforeAll(async () => {
  server = await serveInProcess();
  team = await newLeakTeam(server);
  await team.importFindings(HOSTS.map((host, index) => match(host, { 'template-id': SLUGS[index] })));
  await loadLibrary(team, Object.fromEntries(SLUGS.map((slug) => [`http/${slug}.yaml`, template(slug)])));
  await importFeed(team, `cve,epss,percentile\n${CVE_IDS.map((id) => `${id},0.05,0.5\n`).join('')}`);
  await importLeaks(
    team,
    HOSTS.map((host) => leak(`user@${host}`)),
  );
  assets = await team.assets('id host port');
  findings = await team.findings('id fingerprint');
  templates = (await team.graphql('{ templates(orderBy: [{field: SLUG}]) { nodes { id slug } } }')).nodes;
  leaks = (await team.graphql('{ leaks { nodes { id } } }')).nodes;
});

afterAll(() => server.close());

/** Thirty representations for each key, and the ids that they name. */
const KEYS = {
  'Asset id': () => [byId('Asset', assets), assets],
  'Asset host port': () => [assets.map(({ host, port }) => refer('Asset', { host, port })), assets],
  'Finding id': () => [byId('Finding', findings), findings],
  'Finding fingerprint': () => [
    findings.map(({ fingerprint }) => refer('Finding', { fingerprint })),
    findings,
  ],
  'Template id': () => [byId('Template', templates), templates],
  'Template slug': () => [
    templates.map(({ slug }) => refer('Template', { slug: slug.toUpperCase() })),
    templates,
  ],
  'Vulnerability id': () => [
    CVE_IDS.map((id) => refer('Vulnerability', { id: id.toLowerCase() })),
    CVE_IDS.map((id) => ({ id })),
  ],
  'Leak id': () => [byId('Leak', leaks), leaks],
};

describe('_service', () => {
  test('declares every key, to any key of the API', async () => {
    const { sdl } = await (await team.withKey({ access: 'UPLOAD' })).graphql('{ _service { sdl } }');
    const declared = parse(sdl).definitions.flatMap(({ name, directives = [] }) =>
      directives
        .filter((directive) => directive.name.value === 'key')
        .map((directive) => `${name.value} ${directive.arguments[0].value.value}`),
    );
    expect(declared.toSorted()).toEqual(Object.keys(KEYS).toSorted());
  });

  test('composes with a subgraph that has a PageInfo of its own', async () => {
    const { sdl } = await team.graphql('{ _service { sdl } }');
    const other = `
      extend schema @link(url: "https://specs.apollo.dev/federation/v2.6", import: ["@key", "@shareable"])
      type Query { page: PageInfo }
      type PageInfo @shareable { hasNextPage: Boolean! hasPreviousPage: Boolean! startCursor: String endCursor: String }
      type Vulnerability @key(fields: "id") { id: ID! advisory: String }`;
    const { errors, supergraphSdl } = composeServices([
      { name: 'glacis', typeDefs: parse(sdl) },
      { name: 'other', typeDefs: parse(other) },
    ]);
    expect(errors).toBeUndefined();
    expect(supergraphSdl).toContain('advisory');
  });
});

describe('_entities', () => {
  // Each count includes the one statement that checks the API key.
  test.each([
    ['Asset id', 2],
    ['Asset host port', 2],
    ['Finding id', 2],
    ['Finding fingerprint', 2],
    ['Template id', 2],
    ['Template slug', 2],
    ['Vulnerability id', 2],
    ['Leak id', 3],
  ])('finds by %s, in order, in %i statements and one more for each further batch', async (key, expected) => {
    const [representations, rows] = KEYS[key]();
    for (const [client, size] of [
      [team, 1],
      [team, 30],
      [onSubgraph(team), 10_000],
    ]) {
      const take = (list) => Array.from({ length: size }, (_, index) => list[29 - (index % 30)]);
      let found;
      const count = await server.countStatements(
        async () => (found = await entities(client, take(representations))),
      );
      expect(pluck(found, 'id')).toEqual(pluck(take(rows), 'id'));
      const furtherBatches = key === 'Leak id' ? 0 : Math.ceil(size / 2000) - 1;
      expect(count, `size ${size}`).toBe(expected + furtherBatches);
    }
  });

  test('keeps apart the lists of one name under different types', async () => {
    const found = await entities(
      team,
      [
        refer('Asset', { id: assets[0].id }),
        refer('Template', { id: templates.find(({ slug }) => slug === SLUGS[1]).id }),
        refer('Vulnerability', { id: CVE_IDS[0] }),
      ],
      ['Asset', 'Template', 'Vulnerability']
        .map((type) => `... on ${type} { findings { nodes { host } } }`)
        .join(' '),
    );
    expect(found.map((entity) => pluck(entity.findings.nodes, 'host'))).toEqual([[HOSTS[0]], [HOSTS[1]], []]);
  });

  test('normalises a host, and takes a null port for a DNS-only asset', async () => {
    const own = await newTeam(server);
    await own.importAssets(['bücher.example.com', '[2001:db8::1]:22', probe('web.example.com')]);
    const endpoints = [
      { host: 'Bücher.Example.COM.', port: null },
      { host: '2001:DB8:0::1', port: 22 },
      { host: 'web.example.com', port: 443 },
      { host: 'web.example.com', port: 22 },
      { host: 'not a host\0', port: 443 },
    ];
    const representations = endpoints.map((endpoint) => refer('Asset', endpoint));
    expect(await entities(own, representations, '... on Asset { host port }')).toEqual([
      { host: 'xn--bcher-kva.example.com', port: null },
      { host: '2001:db8::1', port: 22 },
      { host: 'web.example.com', port: 443 },
      null,
      null,
    ]);
  });

  test("gives for a slug the team's own template, and to other teams the public one", async () => {
    const own = await newTeam(server);
    await uploadTemplates(own, template(SLUGS[0]), template('only-theirs'));
    const ask = (client) =>
      entities(
        client,
        [SLUGS[0], 'only-theirs'].map((slug) => refer('Template', { slug })),
        '... on Template { isPublic }',
      );
    expect(await ask(own)).toEqual([{ isPublic: false }, { isPublic: false }]);
    expect(await ask(team)).toEqual([{ isPublic: true }, null]);
  });

  test.each(['Asset id', 'Asset host port', 'Finding id', 'Finding fingerprint', 'Leak id'])(
    'gives another team null for %s',
    async (key) => {
      expect(new Set(await entities(await newTeam(server), KEYS[key]()[0]))).toEqual(new Set([null]));
    },
  );

  test('gives null for text that can name nothing, and still finds the rest', async () => {
    const unknown = ['', 'nonsense', '\0'].flatMap((text) => [
      refer('Finding', { fingerprint: text }),
      refer('Template', { slug: text }),
      refer('Vulnerability', { id: text }),
      refer('Leak', { id: text }),
    ]);
    const known = refer('Finding', { fingerprint: findings[0].fingerprint.toUpperCase() });
    expect(await entities(team, [...unknown, known])).toEqual([
      ...unknown.map(() => null),
      { id: findings[0].id },
    ]);
  });

  test('reads nothing of a representation but its key', async () => {
    const forged = { host: HOSTS[1], port: 443, title: 'forged', teamId: team.teamId };
    const representations = [assets[0].id, 'unknown'].map((id) => refer('Asset', { id, ...forged }));
    expect(await entities(team, representations, '... on Asset { host title }')).toEqual([
      { host: HOSTS[0], title: null },
      null,
    ]);
  });

  test.each([
    ['text', '`__typename` is one of Asset, Finding, Leak, Template, Vulnerability'],
    [{ id: 'x' }, '`__typename`'],
    [refer('User', { id: 'x', email: 'forged@example.com' }), '`__typename`'],
    [refer('Asset', { host: 'a.example.com' }), 'Asset needs `id` (a string), or `host`'],
    [refer('Asset', { host: 'a.example.com', port: '443' }), 'an integer from 1 to 65535'],
    [refer('Asset', { host: 'a.example.com', port: 2 ** 40 }), 'an integer from 1 to 65535'],
    [refer('Finding', { id: { not: '' } }), 'Finding needs `id` (a string), or `fingerprint`'],
    [refer('Leak', {}), 'Leak needs `id`'],
  ])('fails %j alone, and says why', async (malformed, words) => {
    expect(await tryEntities(team, [malformed, refer('Asset', { id: assets[0].id })])).toMatchObject({
      data: { _entities: [null, { id: assets[0].id }] },
      errors: [
        {
          message: expect.stringContaining(words),
          path: ['_entities', 0],
          extensions: { code: 'INVALID_INPUT' },
        },
      ],
    });
  });

  test('refuses over 10,000 representations before looking any up', async () => {
    const representations = Array.from({ length: 10_001 }, () => refer('Leak', { id: leaks[0].id }));
    let reply;
    expect(await server.countStatements(async () => (reply = await tryEntities(team, representations)))).toBe(
      1,
    );
    expect(reply).toMatchObject({
      data: null,
      errors: [{ message: expect.stringContaining('limit of 10,000'), extensions: { code: 'TOO_LARGE' } }],
    });
  });

  test('gives a viewer no leak, and an upload-only key nothing', async () => {
    const representations = [refer('Leak', { id: leaks[0].id }), refer('Asset', { id: assets[0].id })];
    const asViewer = await tryEntities(await team.withMember('VIEWER'), representations);
    expect(asViewer.data._entities).toEqual([null, { id: assets[0].id }]);
    expect(codesOf(asViewer)).toEqual(['FORBIDDEN']);

    const asUploader = await tryEntities(await team.withKey({ access: 'UPLOAD' }), representations);
    expect(asUploader.data).toBeNull();
    expect(codesOf(asUploader)).toEqual(['FORBIDDEN']);
  });

  test('audits a read of leaks once, with their ids', async () => {
    const member = await team.withMember('MEMBER');
    await entities(member, byId('Asset', assets));
    await entities(member, byId('Leak', leaks));
    const { nodes } = await team.graphql(
      `{ auditEntries(filter: {userEmails: ["${member.email}"]}) { nodes { action details } } }`,
    );
    expect(nodes).toEqual([
      { action: 'LEAKS_READ', details: { reads: [{ field: 'Query._entities', ids: pluck(leaks, 'id') }] } },
    ]);
  });
});
