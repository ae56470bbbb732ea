import { readdirSync, readFileSync } from 'node:fs';
import { buildSchema, isEnumType, isInputObjectType, isObjectType, isSpecifiedScalarType } from 'graphql';
import { expect, test } from 'vitest';
import { guardSchema } from '../../src/schema/guard.js';
import { newTeam } from '../support/client.js';
import { projectPath } from '../support/processes.js';

test('every type, field, argument and value is described', () => {
  const schema = buildSchema(readFileSync(projectPath('graphql/schema.graphql'), 'utf8'));
  const undescribed = Object.values(schema.getTypeMap())
    .filter((type) => !type.name.startsWith('__') && !isSpecifiedScalarType(type))
    .flatMap((type) => {
      const members = isEnumType(type)
        ? type.getValues()
        : isObjectType(type) || isInputObjectType(type)
          ? Object.values(type.getFields())
          : [];
      return [type, ...members, ...members.flatMap(({ args = [] }) => args)]
        .filter(({ description }) => !description)
        .map(({ name }) => `${type.name}.${name}`);
    });
  expect(undescribed).toEqual([]);
});

test.each(['Query', 'Mutation', 'Subscription'])(
  'a field of %s without a permission stops the start',
  (root) => {
    expect(() => guardSchema(buildSchema(`type ${root} { open: Int }`))).toThrow(
      `${root}.open does not say what permission`,
    );
  },
);

test('the example queries answer over the example files', async () => {
  const team = await newTeam();
  await team.importFindings(readFileSync(projectPath('examples/nuclei.jsonl')));
  await team.importAssets(readFileSync(projectPath('examples/httpx.jsonl')));
  const answers = {};
  for (const file of readdirSync(projectPath('graphql/examples'))) {
    answers[file] = await team.graphql(readFileSync(projectPath(`graphql/examples/${file}`), 'utf8'));
  }
  expect(answers['assets-with-open-critical-findings.graphql'].nodes).toMatchObject([
    {
      name: 'search.example.com:443',
      title: 'Search Admin',
      findings: { nodes: [{ cveIds: ['CVE-2021-44228'], priority: 1 }] },
    },
    { name: 'shop.example.com:443', findings: { nodes: [{ priority: 2 }] } },
  ]);
});
