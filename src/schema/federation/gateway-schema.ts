// What `/subgraph` serves: the whole schema's own fields and resolvers, fewer of them, and under names that are ours alone.
import { getRootTypes, MapperKind, mapSchema, pruneSchema, renameType } from '@graphql-tools/utils';
import {
  assertObjectType,
  getNamedType,
  type GraphQLField,
  type GraphQLNamedType,
  GraphQLObjectType,
  type GraphQLSchema,
  Kind,
  isCompositeType,
  isIntrospectionType,
  isObjectType,
  isSpecifiedScalarType,
  lexicographicSortSchema,
  parse,
  print,
  printSchema,
  visit,
} from 'graphql';
import { COMPOSED, LEFT_OUT } from './gateway-contents.js';

const LINK =
  'extend schema @link(url: "https://specs.apollo.dev/federation/v2.6", import: ["@key", "@shareable"])';

const OUR_SUBJECTS = /Asset|Finding|Fix(?:es)?(?![a-z])|Leak|Retest|Template|Vulnerabilit/;

/** Scalars of one name compose, whoever else has them. */
const COMMON_SCALARS = new Set(['DateTime', 'JSONObject']);

const isFederations = (name: string): boolean => name.startsWith('_');

/** Any other name, like `Ticket`, `Severity` or `viewer`, may be the company's too, so it gets a prefix. */
function keepsName(name: string): boolean {
  return (
    isFederations(name) || COMMON_SCALARS.has(name) || (OUR_SUBJECTS.test(name) && !name.endsWith('Payload'))
  );
}

function typeNameOf(name: string): string {
  return keepsName(name) ? name : `Glacis${name}`;
}

function rootFieldNameOf(name: string): string {
  const capitalized = name.charAt(0).toUpperCase() + name.slice(1);
  return keepsName(capitalized) ? name : `glacis${capitalized}`;
}

function isLeftOut(type: GraphQLNamedType): boolean {
  const rows = isObjectType(type) ? type.getFields().nodes : undefined;
  return LEFT_OUT.has(rows ? getNamedType(rows.type).name : type.name) || LEFT_OUT.has(type.name);
}

function rootFieldsOf(schema: GraphQLSchema): [string, GraphQLField<unknown, unknown>][] {
  return [...getRootTypes(schema)].flatMap((root) =>
    Object.values(root.getFields())
      .filter(({ name }) => !isFederations(name))
      .map((field): [string, typeof field] => [`${root.name}.${field.name}`, field]),
  );
}

function requireDecisions(whole: GraphQLSchema): void {
  const roots = new Set<GraphQLNamedType>(getRootTypes(whole));
  const rootFields = rootFieldsOf(whole);
  const types = Object.values(whole.getTypeMap()).filter(
    (type) =>
      isCompositeType(type) &&
      !roots.has(type) &&
      !isFederations(type.name) &&
      !/(?:Connection|Edge|Payload)$/.test(type.name),
  );
  const exists = (name: string): boolean => {
    const [typeName = '', fieldName] = name.split('.');
    const type = whole.getType(typeName);
    return fieldName ? isObjectType(type) && fieldName in type.getFields() : type !== undefined;
  };
  const problems = [
    ...[...rootFields.map(([name]) => name), ...types.map(({ name }) => name)]
      .filter((name) => COMPOSED.has(name) === LEFT_OUT.has(name))
      .map((name) => `${name} must be in either COMPOSED or LEFT_OUT.`),
    ...[...COMPOSED, ...LEFT_OUT]
      .filter((name) => !exists(name))
      .map((name) => `${name} is not in the schema.`),
    ...rootFields
      .filter(([name, { type }]) => COMPOSED.has(name) && isLeftOut(getNamedType(type)))
      .map(([name]) => `${name} is composed, but its type is left out.`),
  ];
  if (problems.length > 0)
    throw new Error(
      ['Say what /subgraph serves, in src/schema/federation/gateway-contents.ts:', ...problems].join('\n  '),
    );
}

/** As a registry takes it: with the federation directives, and without federation's own types and fields. */
export function printGatewaySchema(schema: GraphQLSchema): string {
  const document = visit(parse(printSchema(lexicographicSortSchema(schema))), {
    enter(node) {
      if ('name' in node && node.name && isFederations(node.name.value)) return null;
      if (node.kind !== Kind.OBJECT_TYPE_DEFINITION) return undefined;
      return { ...node, directives: schema.getType(node.name.value)?.astNode?.directives };
    },
  });
  return `${LINK}\n\n${print(document)}\n`;
}

export function deriveGatewaySchema(whole: GraphQLSchema): GraphQLSchema {
  requireDecisions(whole);
  const schema = pruneSchema(
    mapSchema(whole, {
      // The company's roots have their own descriptions.
      [MapperKind.ROOT_OBJECT]: (root) =>
        new GraphQLObjectType({ ...root.toConfig(), description: undefined }),
      [MapperKind.TYPE](type) {
        if (isSpecifiedScalarType(type) || isIntrospectionType(type)) return type;
        return isLeftOut(type) ? null : renameType(type, typeNameOf(type.name));
      },
      [MapperKind.ROOT_FIELD]: (field, name, root) =>
        LEFT_OUT.has(`${root}.${name}`) ? null : [rootFieldNameOf(name), field],
      [MapperKind.OBJECT_FIELD]: (field, name, type) => (LEFT_OUT.has(`${type}.${name}`) ? null : field),
    }),
  );
  const sdl = printGatewaySchema(schema);
  // The field still checks the permission, but its answer is of the whole schema.
  Object.assign(assertObjectType(schema.getType('_Service')).getFields().sdl as object, {
    resolve: () => sdl,
  });
  return schema;
}
