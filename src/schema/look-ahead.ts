// A wide row costs more to send and decode than to find, so only the columns that a selection needs are read.
import type { ObjectRef } from '@pothos/core';
import {
  assertObjectType,
  type FieldNode,
  getNamedType,
  type GraphQLObjectType,
  type GraphQLResolveInfo,
} from 'graphql';
import { collectSubfields } from 'graphql/execution/collectFields.js';
import { distinct } from '../primitives/text.js';
import type { SchemaTypes } from './builder.js';
import type { Context } from './context.js';

export type Resolver<Row, Result> = (
  row: Row,
  args: object,
  context: Context,
  info: GraphQLResolveInfo,
) => Result;

export interface ReadingField<Row, Result> {
  extensions: { columns: readonly string[] };
  resolve: Resolver<Row, Result>;
}

/** Spread into a field's options, to say which columns its resolver reads. The compiler holds it to those. */
export function reading<Row, Column extends keyof Row & string, Result>(
  _type: ObjectRef<SchemaTypes, unknown, Row>,
  columns: readonly Column[],
  resolve: Resolver<Pick<Row, NoInfer<Column>>, Result>,
): ReadingField<Row, Result> {
  return { extensions: { columns }, resolve };
}

function columnsOf(type: GraphQLObjectType, fieldName: string): string[] | undefined {
  if (fieldName === '__typename') return [];
  const { pothosExposedField, columns } = type.getFields()[fieldName]?.extensions ?? {};
  return typeof pothosExposedField === 'string' ? [pothosExposedField] : (columns as string[] | undefined);
}

/**
 * Gives the columns that are asked of the rows being resolved, or of those at `path` below them.
 * It is undefined, for the whole row, if any field asked for is neither exposed nor made with `reading`.
 */
export function selectedColumns(info: GraphQLResolveInfo, path: string[] = []): string[] | undefined {
  let type = assertObjectType(getNamedType(info.returnType));
  const below = (nodes: readonly FieldNode[]): FieldNode[] =>
    [...collectSubfields(info.schema, info.fragments, info.variableValues, type, nodes).values()].flat();
  let selected = below(info.fieldNodes);
  for (const step of path) {
    type = assertObjectType(getNamedType(type.getFields()[step]?.type));
    selected = below(selected.filter(({ name }) => name.value === step));
  }
  const columns = selected.map(({ name }) => columnsOf(type, name.value));
  return columns.every((some) => some !== undefined) ? distinct(['id', ...columns.flat()]) : undefined;
}
