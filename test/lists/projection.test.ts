import { readFileSync } from 'node:fs';
import { buildSchema, getNamedType, isLeafType, isObjectType, isRequiredArgument } from 'graphql';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { newTeam } from '../support/client.js';
import { fillLeaks } from '../support/filled-leaks.js';
import { fillTeam } from '../support/filled-team.js';
import { serveInProcess } from '../support/in-process.js';
import { projectPath } from '../support/processes.js';

const schema = buildSchema(readFileSync(projectPath('graphql/schema.graphql'), 'utf8'));
let server, team;

beforeAll(async () => {
  server = await serveInProcess({}, { runsJobs: true });
  team = await newTeam(server);
  await fillTeam(team, team, 'mark');
  await fillLeaks(team, team, 'mark');
});

afterAll(() => server.close());

const fieldsOf = (type) =>
  isObjectType(type)
    ? Object.values(type.getFields()).filter(({ args }) => !args.some(isRequiredArgument))
    : [];

function selectionOf({ name, type }) {
  const leaves = fieldsOf(getNamedType(type)).filter((field) => isLeafType(getNamedType(field.type)));
  return isLeafType(getNamedType(type))
    ? name
    : `${name} { __typename ${leaves.map((field) => field.name).join(' ')} }`;
}

// A list reads only the columns that its fields say they need. A lookup by id reads them all.
test.each([
  ['Finding', 'findings'],
  ['Asset', 'assets'],
  ['Template', 'templates'],
  ['Vulnerability', 'vulnerabilities'],
  ['Scan', 'scans'],
  ['Enumeration', 'enumerations'],
  ['Leak', 'leaks'],
  ['Retest', 'retests'],
])('each field of %s, asked alone in a list, is as in the whole row', async (type, list) => {
  const [{ id }] = (await team.graphql(`{ ${list}(first: 1) { nodes { id } } }`)).nodes;
  for (const selection of fieldsOf(schema.getType(type)).map(selectionOf)) {
    const { data, errors } = await team.tryGraphql(`{
      whole: ${type.toLowerCase()}(id: "${id}") { ${selection} }
      ${list}(first: 1) { nodes { ...Alone } edges { node { ...Alone } } } }
      fragment Alone on ${type} { ${selection} }`);
    expect(errors, selection).toBeUndefined();
    expect(data[list], selection).toEqual({ nodes: [data.whole], edges: [{ node: data.whole }] });
  }
});
