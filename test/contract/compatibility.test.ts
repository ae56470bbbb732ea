// A program written against a release must work with every later one. `npm run release` renews what is compared with.
import { readFileSync } from 'node:fs';
import { buildSchema, findBreakingChanges } from 'graphql';
import { expect, test } from 'vitest';
import { buildOpenApi } from '../../src/rest/openapi.js';
import { ROUTES } from '../../src/rest/routes.js';
import { breakingOpenApiChanges } from '../support/openapi-changes.js';
import { projectPath } from '../support/processes.js';

const read = (path) => readFileSync(projectPath(path), 'utf8');
const currentOpenApi = () => JSON.parse(JSON.stringify(buildOpenApi(ROUTES)));

test('the GraphQL schema has no breaking change since the last release', () => {
  const [released, current] = ['test/contract/released/schema.graphql', 'graphql/schema.graphql'].map(
    (path) => buildSchema(read(path), { assumeValid: true }),
  );
  expect(findBreakingChanges(released, current)).toEqual([]);
});

test('nor has the OpenAPI document', () => {
  expect(
    breakingOpenApiChanges(JSON.parse(read('test/contract/released/openapi.json')), currentOpenApi()),
  ).toEqual([]);
});

test('a lost route, field or promise, and a narrower or newly required parameter, would each be noticed', () => {
  const broken = currentOpenApi();
  delete broken.paths['/v1/user'];
  const { Scan } = broken.components.schemas;
  delete Scan.properties.progress;
  Scan.required = Scan.required.filter((name) => name !== 'name');
  const limit = broken.paths['/v1/scans'].get.parameters.find(({ name }) => name === 'limit');
  Object.assign(limit, { required: true, schema: { ...limit.schema, maximum: 10 } });
  expect(breakingOpenApiChanges(currentOpenApi(), broken)).toEqual(
    expect.arrayContaining([
      'get /v1/user is gone',
      'get /v1/scans answer.data[].progress is gone',
      'get /v1/scans answer.data[].name is no longer required',
      'get /v1/scans query.limit is now required',
      'get /v1/scans query.limit takes less',
    ]),
  );
});
