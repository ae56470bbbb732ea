// What a client with a normalising cache relies on.
import { buildClientSchema, getIntrospectionQuery, getNamedType, isObjectType } from 'graphql';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { newTeam } from '../support/client.js';
import { fillInventory } from '../support/filled-inventory.js';
import { fillLeaks } from '../support/filled-leaks.js';
import { fillTeam } from '../support/filled-team.js';
import { serveInProcess } from '../support/in-process.js';
import { match, pluck } from '../support/records.js';
import { operationOn } from '../support/schema-walk.js';

let server, operator, admin, schema;

/** Every object in an answer, at any depth. */
const objectsIn = (value) =>
  value && typeof value === 'object'
    ? [...(value.__typename ? [value] : []), ...Object.values(value).flatMap(objectsIn)]
    : [];

async function everything(client) {
  const fields = Object.values(schema.getQueryType().getFields()).filter(
    ({ args }) => !args.some(({ type }) => String(type).endsWith('!')),
  );
  return objectsIn(await Promise.all(fields.map((field) => client.graphql(operationOn('query', field, 2)))));
}

const node = (client, id, selection = '__typename id') =>
  client.graphql(`query ($id: ID!) { node(id: $id) { ${selection} } }`, { id });

beforeAll(async () => {
  server = await serveInProcess({}, { runsJobs: true });
  operator = await newTeam(server);
  admin = await operator.withMember('ADMIN', { isPinned: true });
  for (const fill of [fillTeam, fillLeaks, fillInventory]) await fill(admin, operator, 'ours');
  schema = buildClientSchema((await admin.tryGraphql(getIntrospectionQuery())).data);
});

afterAll(() => server.close());

test('`node` finds a row of every type that is a Node, with all its fields', async () => {
  const objects = await everything(admin);
  const types = schema.getPossibleTypes(schema.getType('Node'));
  const unfilled = [];
  for (const type of types) {
    const row = objects.find(({ __typename }) => __typename === type.name);
    if (!row) {
      unfilled.push(type.name);
      continue;
    }
    const query = operationOn('query', { name: `... on ${type.name}`, args: [], type }, 1).replace(
      /^query\s*\{(.*)\}$/s,
      '$1',
    );
    expect(await node(admin, row.id, query)).toMatchObject({ __typename: type.name, id: row.id });
  }
  // These take a run and a delivery, and are found as a tunnel is.
  expect(unfilled).toEqual(['Execution', 'WebhookDelivery']);
  expect(await node(admin, 'nothing\0')).toBeNull();
});

test('`node` gives null for what the caller may not read, and audits a leak', async () => {
  const objects = await everything(admin);
  const idOf = (type) => objects.find(({ __typename }) => __typename === type).id;
  const viewer = await admin.withMember('VIEWER');
  for (const type of ['Leak', 'AuditEntry', 'Webhook', 'ApiKey'])
    expect(await node(viewer, idOf(type)), type).toBeNull();
  expect(await node(viewer, idOf('Finding'))).toMatchObject({ __typename: 'Finding' });

  const member = await admin.withMember('MEMBER');
  await node(member, idOf('Scan'));
  await node(member, idOf('Leak'));
  const { nodes } = await admin.graphql(
    `{ auditEntries(filter: {userEmails: ["${member.email}"]}) { nodes { details } } }`,
  );
  expect(nodes).toEqual([{ details: { reads: [{ field: 'Query.node', id: idOf('Leak') }] } }]);
});

const FIGURES = /^_|Bucket|Facet|Stat|SearchField|Author|Changes|Count$|^AcceptedRisk|^TimeToFix|^Trend/;

test('whatever a root field lists has an id, unless it is a figure worked out for that query', () => {
  const without = Object.values(schema.getQueryType().getFields())
    .map(({ type }) => getNamedType(type))
    .filter(isObjectType)
    .map((type) => getNamedType(type.getFields().nodes?.type ?? type))
    .filter((type) => !type.getFields().id && !FIGURES.test(type.name));
  expect(pluck(without, 'name')).toEqual([]);
});

test('an id stays the same from one answer to the next, and names one object', async () => {
  const identified = async () =>
    (await everything(admin)).filter(({ __typename }) =>
      /^(Fix|Member|Viewer|TeamAccess|ScopeEntry|Evidence)$/.test(__typename),
    );
  const [first, second] = [await identified(), await identified()];
  expect(new Set(pluck(first, '__typename')).size).toBe(6);
  expect(pluck(second, 'id')).toEqual(pluck(first, 'id'));
  const members = await admin.graphql('{ members { id } }');
  expect(new Set(pluck(members, 'id')).size).toBe(members.length);
  const elsewhere = await (await newTeam(server)).graphql('{ members { id } }');
  expect(members).not.toContainEqual(elsewhere[0]);
});

test("fixes differ by template and by filter, and tickets by finding, whatever the tracker's id", async () => {
  const team = await newTeam(server);
  await team.importFindings([
    match('a.example.com'),
    match('b.example.com'),
    match('a.example.com', { 'template-id': 'other' }),
  ]);
  const fixIds = async (args) => pluck((await team.graphql(`{ fixes${args} { nodes { id } } }`)).nodes, 'id');
  expect(await fixIds('(filter: {})')).toEqual(await fixIds(''));
  expect(
    new Set([...(await fixIds('')), ...(await fixIds('(filter: {hosts: ["a.example.com"]})'))]).size,
  ).toBe(4);

  for (const { id } of await team.findings('id'))
    await team.graphql(
      `mutation { findingLinkTicket(id: "${id}", tracker: "jira", ticketId: "T-1") { finding { id } } }`,
    );
  const tickets = pluck(await team.findings('tickets { id key }'), 'tickets').flat();
  expect(pluck(tickets, 'id')).toEqual(['T-1', 'T-1', 'T-1']);
  expect(new Set(pluck(tickets, 'key')).size).toBe(3);
});

test('`viewer` says what the role and the key together allow', async () => {
  const permissionsOf = async (client) =>
    (await (await client).graphql('{ viewer { permissions } }')).permissions;
  expect(await permissionsOf(admin.withMember('VIEWER'))).toEqual([
    'IDENTIFY',
    'READ_OWNED',
    'READ',
    'MANAGE_KEYS',
    'PERSONALIZE',
  ]);
  expect(await permissionsOf(admin.withMember('MEMBER', { access: 'READ' }))).toEqual([
    'IDENTIFY',
    'READ_OWNED',
    'READ',
    'READ_EVIDENCE',
    'READ_LEAKS',
  ]);
  expect(await permissionsOf(admin.withKey({ access: 'UPLOAD' }))).toEqual(
    expect.arrayContaining(['IMPORT']),
  );
  expect(await permissionsOf(admin)).not.toContain('OPERATE');
  expect((await permissionsOf(operator)).toSorted()).toEqual(
    pluck(schema.getType('Permission').getValues(), 'name'),
  );
});
