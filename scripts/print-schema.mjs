// Writes graphql/schema.graphql from the code. With --check, fails instead if the file is out of date.
import { readFileSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { lexicographicSortSchema, printSchema } from 'graphql';
import { compile, generatePrismaClient } from './lib/compile.mjs';
import { projectPath } from './lib/project.mjs';

const isCheck = process.argv.includes('--check');
if (!isCheck) {
  // The usual build types the stored documents against the printed schema, which is the thing that is stale.
  generatePrismaClient();
  compile();
}

/** @type {{ schema: import('graphql').GraphQLSchema }} */
const { schema } = await import(pathToFileURL(projectPath('dist/schema/index.js')).href);
const printed = `${printSchema(lexicographicSortSchema(schema))}\n`;
const file = projectPath('graphql/schema.graphql');

if (!isCheck) {
  writeFileSync(file, printed);
} else if (readFileSync(file, 'utf8') !== printed) {
  console.error('graphql/schema.graphql is out of date: run `npm run schema`.');
  process.exitCode = 1;
}
