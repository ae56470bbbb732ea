import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { codegen } from '@graphql-codegen/core';
import * as operationsPlugin from '@graphql-codegen/typescript-operations';
import { Kind, parse } from 'graphql';
import { projectPath } from './project.mjs';

/**
 * Types the REST layer's stored documents against the printed schema.
 * @returns {Promise<void>}
 */
export async function generateOperationTypes() {
  const documents = readdirSync(projectPath('graphql/rest')).map((file) => ({
    location: file,
    document: parse(readFileSync(projectPath('graphql/rest', file), 'utf8')),
  }));
  const types = await codegen({
    filename: 'operations.ts',
    schema: parse(readFileSync(projectPath('graphql/schema.graphql'), 'utf8')),
    documents,
    plugins: [{ operations: {} }],
    pluginMap: { operations: /** @type {never} */ (operationsPlugin) },
    config: {
      omitOperationSuffix: true,
      scalars: {
        ID: 'string',
        DateTime: 'string',
        JSONObject: 'Record<string, unknown>',
        ImportContent: 'string | AsyncIterable<Uint8Array>',
      },
    },
  });
  const entries = documents
    .flatMap(({ document }) => document.definitions)
    .filter((definition) => definition.kind === Kind.OPERATION_DEFINITION)
    .map(({ name }) => `  ${name?.value}: { data: ${name?.value}; variables: ${name?.value}Variables };`);
  mkdirSync(projectPath('src/rest/generated'), { recursive: true });
  writeFileSync(
    projectPath('src/rest/generated/operations.ts'),
    `${types}\nexport interface Operations {\n${entries.join('\n')}\n}\n`,
  );
}
