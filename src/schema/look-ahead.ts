// A wide row costs more to send and decode than to find, and a statement more than a join. So rows are read with just
// the columns that a selection needs, and with what their links lead to.
import type { ObjectRef } from '@pothos/core';
import {
  assertObjectType,
  type FieldNode,
  getNamedType,
  type GraphQLObjectType,
  type GraphQLResolveInfo,
} from 'graphql';
import { collectSubfields } from 'graphql/execution/collectFields.js';
import type { Link, Selection } from '../db/model-rows.js';
import { distinct } from '../primitives/text.js';
import type { SchemaTypes } from './builder.js';
import type { Context } from './context.js';

export type Resolver<Row, Result> = (
  row: Row,
  args: object,
  context: Context,
  info: GraphQLResolveInfo,
) => Result;

/** What a field's resolver reads of its row. */
type Needs = {
  columns: readonly string[];
  link?: Link;
  /** What it reads of the link's rows. Without this, it is what is selected below the field. */
  linked?: Selection;
};

export interface ReadingField<Row, Result> {
  extensions: Needs;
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

function merged(first: Selection | undefined, second: Selection): Selection {
  if (!first) return second;
  const links = new Map(first.links);
  for (const [link, selection] of second.links ?? []) links.set(link, merged(links.get(link), selection));
  return { columns: distinct([first, second].flatMap(({ columns = [] }) => columns)), links };
}

const typeBelow = (type: GraphQLObjectType, fieldName: string): GraphQLObjectType =>
  assertObjectType(getNamedType(type.getFields()[fieldName]?.type));

function fieldsBelow(
  { schema, fragments, variableValues }: GraphQLResolveInfo,
  type: GraphQLObjectType,
  nodes: readonly FieldNode[],
): FieldNode[] {
  return [...collectSubfields(schema, fragments, variableValues, type, nodes).values()].flat();
}

function selectionIn(info: GraphQLResolveInfo, type: GraphQLObjectType, selected: FieldNode[]): Selection {
  let columns: Set<string> | undefined = new Set(['id']);
  const links = new Map<Link, Selection>();
  for (const node of selected.filter(({ name }) => name.value !== '__typename')) {
    const { pothosExposedField, ...needs } = type.getFields()[node.name.value]?.extensions ?? {};
    const {
      columns: read,
      link,
      linked,
    }: Partial<Needs> = typeof pothosExposedField === 'string' ? { columns: [pothosExposedField] } : needs;
    if (!read) columns = undefined;
    for (const column of read ?? []) columns?.add(column);
    if (!link) continue;
    const below = linked ? undefined : typeBelow(type, node.name.value);
    const wanted = below ? selectionIn(info, below, fieldsBelow(info, below, [node])) : linked;
    // Whole rows are left to the field's loader, which reads each once however many rows lead to it.
    if (wanted?.columns) links.set(link, merged(links.get(link), wanted));
  }
  return { columns: columns && [...columns], links };
}

/**
 * Gives what is asked of the rows being resolved, or of those at `path` below them. It has no columns, and so
 * means the whole row, if any field asked for is not exposed and does not say what it reads.
 */
export function selectionOf(info: GraphQLResolveInfo, path: string[] = []): Selection {
  let type = assertObjectType(getNamedType(info.returnType));
  let selected = fieldsBelow(info, type, info.fieldNodes);
  for (const step of path) {
    type = typeBelow(type, step);
    selected = fieldsBelow(
      info,
      type,
      selected.filter(({ name }) => name.value === step),
    );
  }
  return selectionIn(info, type, selected);
}
