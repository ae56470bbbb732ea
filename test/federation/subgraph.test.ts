import { readFileSync } from 'node:fs';
import { composeServices as composeByApollo } from '@apollo/composition';
import { composeServices as composeByHive } from '@theguild/federation-composition';
import { buildClientSchema, extendSchema, getIntrospectionQuery, parse } from 'graphql';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { deriveGatewaySchema, printGatewaySchema } from '../../src/schema/federation/gateway-schema.js';
import { schema } from '../../src/schema/index.js';
import { createClient, newTeam, onSubgraph } from '../support/client.js';
import { fillLeaks } from '../support/filled-leaks.js';
import { serveInProcess } from '../support/in-process.js';
import { GLACIS, projectPath, run } from '../support/processes.js';
import { hosts, match } from '../support/records.js';
import { operationOn } from '../support/schema-walk.js';
import { TRANSPORTS } from '../support/subscriptions.js';

const SDL = readFileSync(projectPath('graphql/subgraph.graphql'), 'utf8');

const COMPANY_TYPES = `
  User Team Member Role Ticket Comment Webhook UserError Viewer ApiKey AuditEntry Permission Policy Owner Service
  Check Scan Schedule Execution Feed Certificate Evidence Changes Highlight Citation Contribution Enumeration PageInfo
  DeletePayload ImportPayload BulkChangePayload TeamPayload FindingPayload ScanConnection UserEdge StatusCount`;

/** Nothing in it is shareable, so any name that Glacis has too stops the composition. */
const COMPANY = `
  extend schema @link(url: "https://specs.apollo.dev/federation/v2.6", import: ["@key"])
  ${COMPANY_TYPES.replaceAll(/\w+/g, 'type $& implements Node { id: ID! name: Int }')}
  ${'Severity Verdict OrderDirection UserErrorCode RunStatus'.replaceAll(/\w+/g, 'enum $& { OURS }')}
  input TimeRange { start: DateTime! }
  scalar DateTime
  interface Node { id: ID! }
  type Query {
    viewer: User  team: Team  teams: [Team]  members: [Member]  node(id: ID!): Node  scans: [Scan]  feeds: [Feed]  scope: String
    changes(during: TimeRange, severity: Severity, verdict: Verdict, direction: OrderDirection): Severity
  }
  type Mutation { teamCreate: TeamPayload  webhookCreate: UserError  scanCreate: Scan }
  type Asset @key(fields: "host port") { host: String!  port: Int  owner: Owner }`;

let server, team;

beforeAll(async () => {
  server = await serveInProcess();
  team = await newTeam(server);
  await team.importFindings(hosts(20).map((host) => match(host, { response: 'raw' })));
  await team.setStatus({ isLive: true }, 'TRIAGED');
  await fillLeaks(team, team, 'ours');
});

afterAll(() => server.close());

test('the committed SDL is what the server gives a gateway, and what `glacis schema` prints with no server or key', async () => {
  expect(printGatewaySchema(deriveGatewaySchema(schema))).toBe(SDL);
  expect((await onSubgraph(team).graphql('{ _service { sdl } }')).sdl).toBe(SDL);
  expect(await run([...GLACIS, 'schema'])).toEqual({ code: 0, stdout: SDL, stderr: '' });
  expect((await run([...GLACIS, 'schema', '--whole'])).stdout).toBe(
    readFileSync(projectPath('graphql/schema.graphql'), 'utf8'),
  );
  expect((await team.graphql('{ _service { sdl } }')).sdl).toContain('type Team');
});

test.each([
  ['Apollo', composeByApollo],
  ['Hive', composeByHive],
])("%s composes it with a company's graph", (_name, compose) => {
  const { errors, supergraphSdl } = compose([
    { name: 'glacis', typeDefs: parse(SDL) },
    { name: 'company', typeDefs: parse(COMPANY) },
  ]);
  expect(errors).toBeUndefined();
  expect(supergraphSdl).toContain('retestCompleted');
});

describe('the rule', () => {
  test.each([
    ['type Invoice { id: ID }', 'Invoice must be in either'],
    ['extend type Query { invoices: Int }', 'Query.invoices must be in either'],
    ['extend type Mutation { invoicePay: Int }', 'Mutation.invoicePay must be in either'],
    ['extend type Subscription { invoicePaid: Int }', 'Subscription.invoicePaid must be in either'],
  ])('refuses an undecided `%s`', (addition, message) => {
    expect(() => deriveGatewaySchema(extendSchema(schema, parse(addition)))).toThrow(message);
  });

  test('leaves out administration', () => {
    const names = parse(SDL).definitions.flatMap(({ name, fields = [] }) => [
      name?.value,
      ...fields.map((field) => field.name.value),
    ]);
    expect(names).toEqual(
      expect.arrayContaining(['Finding', 'fixes', 'findingsSetStatus', 'retestCompleted']),
    );
    expect(
      names.filter((name) =>
        /team|member|apiKey|webhook|audit|backup|operator|policy|delete/i.test(name ?? ''),
      ),
    ).toEqual([]);
  });
});

test('every query answers as on /graphql, in as many statements', async () => {
  const served = buildClientSchema((await onSubgraph(team).tryGraphql(getIntrospectionQuery())).data);
  const fields = Object.values(served.getQueryType().getFields()).filter(
    ({ name, args }) => !/^(_|glacis)/.test(name) && !args.some(({ type }) => String(type).endsWith('!')),
  );
  expect(fields.length).toBeGreaterThan(10);
  for (const field of fields) {
    const query = operationOn('query', { ...field, args: [] }, 2).replaceAll('__typename', '');
    const ask = async (client) => {
      let answer;
      const statements = await server.countStatements(async () => (answer = await client.graphql(query)));
      return { answer, statements };
    };
    expect(await ask(onSubgraph(team)), field.name).toEqual(await ask(team));
  }
});

test('a renamed root field, type and input work', async () => {
  const { data, errors } = await onSubgraph(team).tryGraphql(
    `query ($severities: [GlacisSeverity!], $seen: GlacisTimeRange) {
      glacisViewer { role }
      glacisChanges(since: "2020-01-01") { __typename }
      findings(filter: {severities: $severities, firstSeen: $seen}, first: 1) { nodes { history { nodes { user { __typename } } } } }
    }`,
    { severities: ['MEDIUM', 'HIGH'], seen: { from: '2020-01-01' } },
  );
  expect(errors).toBeUndefined();
  expect(data).toMatchObject({
    glacisViewer: { role: 'ADMIN' },
    glacisChanges: { __typename: 'GlacisChanges' },
    findings: { nodes: [{ history: { nodes: [{ user: { __typename: 'GlacisUser' } }] } }] },
  });
});

test('keys, teams, roles and limits hold', async () => {
  const codeOf = async (client, query) =>
    (await onSubgraph(client).tryGraphql(query)).errors?.[0].extensions?.code;
  const viewer = await team.withMember('VIEWER');
  expect(await codeOf(createClient({ url: team.url, key: undefined }), '{ _service { sdl } }')).toBe(
    'UNAUTHENTICATED',
  );
  expect(await codeOf(await team.withKey({ access: 'UPLOAD' }), '{ findings { totalCount } }')).toBe(
    'FORBIDDEN',
  );
  expect(await codeOf(viewer, '{ leaks { totalCount } }')).toBe('FORBIDDEN');
  expect(
    await codeOf(
      viewer,
      'mutation { findingsSetStatus(filter: {isLive: true}, status: FIXED) { changedCount } }',
    ),
  ).toBe('FORBIDDEN');
  expect((await onSubgraph(viewer).findings('evidence { response }'))[0]).toEqual({
    evidence: [{ response: null }],
  });
  expect(await onSubgraph(await newTeam(server)).count('findings')).toBe(0);
  const deep = `{ findings { nodes { ${'asset { findings { nodes { '.repeat(4)} id ${'} } } '.repeat(4)} } } }`;
  expect((await onSubgraph(team).tryGraphql(deep)).errors[0].message).toMatch(/depth limit/);
});

test.each(Object.keys(TRANSPORTS))('it runs a subscription over %s', async (transport) => {
  const own = await newTeam(server);
  await own.importFindings([match('a.example.com')]);
  const { events } = await TRANSPORTS[transport](
    onSubgraph(own),
    'subscription { findingChanged { user { __typename } } }',
  );
  await own.setStatus({ isLive: true }, 'TRIAGED');
  await expect
    .poll(() => events)
    .toEqual([{ data: { findingChanged: { user: { __typename: 'GlacisUser' } } } }]);
});
