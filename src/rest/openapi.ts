import { z } from 'zod';
import { packageVersion } from '../primitives/package-files.js';
import type { JsonObject } from '../primitives/text.js';
import { ErrorBody } from './errors.js';
import type { Route } from './route.js';

const TEAM_HEADER = {
  name: 'X-Team-Id',
  in: 'header',
  description: 'One of your teams. Absent or `none` means your default team.',
  schema: { type: 'string' },
};

export function buildOpenApi(routes: readonly Route[]): JsonObject {
  const components: JsonObject = {};

  /** Shapes that have a name are moved to `components`, and referred to there. */
  function describe(schema: z.ZodType, io: 'input' | 'output'): z.core.JSONSchema.JSONSchema {
    const whole = z.toJSONSchema(z.object({ value: schema }), {
      io,
      override({ jsonSchema }) {
        // Later releases may add fields, so no client should be generated to refuse them.
        if (io === 'output' && jsonSchema.additionalProperties === false)
          delete jsonSchema.additionalProperties;
        if (io === 'input' && jsonSchema.properties) jsonSchema.additionalProperties = false;
        if (jsonSchema.format === 'date-time') delete jsonSchema.pattern;
      },
    });
    const { $defs, properties } = JSON.parse(
      JSON.stringify(whole).replaceAll('"#/$defs/', '"#/components/schemas/'),
    ) as typeof whole;
    Object.assign(components, $defs);
    return properties?.value as z.core.JSONSchema.JSONSchema;
  }

  const asJson = (schema: z.ZodType, io: 'input' | 'output'): JsonObject => ({
    'application/json': { schema: describe(schema, io) },
  });

  function parametersOf({ path, query = z.object({}) }: Route): JsonObject[] {
    const { properties = {}, required = [] } = describe(query, 'input');
    return [
      ...[...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
        name,
        in: 'path',
        required: true,
        schema: { type: 'string' },
      })),
      ...Object.entries(properties as Record<string, JsonObject>).map(
        ([name, { description, ...schema }]) => ({
          name,
          in: 'query',
          required: required.includes(name),
          description,
          schema,
        }),
      ),
      TEAM_HEADER,
    ];
  }

  function requestBodyOf({ body, upload }: Route): JsonObject | undefined {
    if (upload) return { description: upload, content: { 'application/octet-stream': {} } };
    return body && { required: !body.safeParse({}).success, content: asJson(body, 'input') };
  }

  const paths: Record<string, JsonObject> = {};
  for (const route of routes) {
    (paths[route.path] ??= {})[route.method.toLowerCase()] = {
      operationId: route.operationId,
      summary: route.summary,
      parameters: parametersOf(route),
      requestBody: requestBodyOf(route),
      responses: {
        200: {
          description: 'Success.',
          content: {
            ...asJson(route.response, 'output'),
            ...Object.fromEntries((route.downloads ?? []).map((type) => [type, {}])),
          },
        },
        default: { description: 'A refusal or a fault.', content: asJson(ErrorBody, 'output') },
      },
    };
  }
  return {
    openapi: '3.1.0',
    info: {
      title: 'Glacis',
      version: packageVersion(),
      description: 'The REST adapters over the GraphQL API at /graphql.',
    },
    security: [{ apiKey: [] }],
    paths,
    components: {
      schemas: components,
      securitySchemes: { apiKey: { type: 'apiKey', in: 'header', name: 'X-API-Key' } },
    },
  };
}
