// Records today's GraphQL schema and OpenAPI document as what later changes must stay compatible with.
import { copyFileSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { projectPath } from './lib/project.mjs';

/** @type {{ buildOpenApi: (routes: unknown) => object }} */
const { buildOpenApi } = await import(pathToFileURL(projectPath('dist/rest/openapi.js')).href);
/** @type {{ ROUTES: unknown }} */
const { ROUTES } = await import(pathToFileURL(projectPath('dist/rest/routes.js')).href);

copyFileSync(projectPath('graphql/schema.graphql'), projectPath('test/contract/released/schema.graphql'));
writeFileSync(
  projectPath('test/contract/released/openapi.json'),
  `${JSON.stringify(buildOpenApi(ROUTES))}\n`,
);
