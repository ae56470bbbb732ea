import { readFileSync } from 'node:fs';
import { buildSchema, isEnumType, isInputObjectType, isObjectType, isSpecifiedScalarType } from 'graphql';
import { expect, test } from 'vitest';
import { requireRootPermissions } from '../../src/schema/permissions.js';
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
    expect(() => requireRootPermissions(buildSchema(`type ${root} { open: Int }`))).toThrow(
      `${root}.open does not say what permission`,
    );
  },
);

test('a root field gets no exemption from a name like those of federation', () => {
  expect(() => requireRootPermissions(buildSchema('type Query { _entities: Int }'))).toThrow(
    'Query._entities does not say what permission',
  );
});
