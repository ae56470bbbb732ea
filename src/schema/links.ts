// Fields that follow a link. A page's rows come with its value, and any other row loads it in a batch.
import { createContextCache, type ObjectRef } from '@pothos/core';
import type { GraphQLResolveInfo } from 'graphql';
import { followLink, startOf } from '../db/links.js';
import type { Link, Selection } from '../db/model-rows.js';
import type { SchemaTypes } from './builder.js';
import type { Context } from './context.js';
import { batch, oncePerField } from './loaders.js';
import { type ReadingField, selectionOf } from './look-ahead.js';

type Load<Value> = (row: object) => Promise<Value>;

function linkLoader<Value>({ actor }: Context, link: Link<string, Value>, selection: Selection): Load<Value> {
  const values = batch((starts) => followLink(actor.store, link, starts, selection));
  return (row) => values.load(startOf(link, row)) as Promise<Value>;
}

const sharedLoaders = createContextCache(() => new Map<Link, Load<unknown>>());

/** Gives the link's whole value, in one statement for all the fields that ask. */
export function loadLink<Key extends string, Value>(
  context: Context,
  link: Link<Key, Value>,
  row: Record<NoInfer<Key>, unknown>,
): Promise<Value> {
  const loaders = sharedLoaders(context);
  const load = loaders.get(link) ?? linkLoader(context, link, {});
  loaders.set(link, load);
  return load(row) as Promise<Value>;
}

const valueIn = <Value>(row: object, { name }: Link<string, Value>): Value =>
  (row as Record<string, unknown>)[name] as Value;

/** Spread into the options of a field that gives the link's rows as they are. */
export function linkedRows<Key extends string, Value>(
  link: Link<Key, Value>,
): ReadingField<Record<Key, unknown>, Value | Promise<Value>> {
  return {
    extensions: { columns: Object.keys(link.by), link },
    resolve(row, _args, context, info) {
      const { isReadAhead, load, counted } = oncePerField(context, info, () => {
        const selection = selectionOf(info);
        return {
          isReadAhead: selection.columns !== undefined,
          load: linkLoader(context, link, selection),
          counted(this: void, value: Value): Value {
            if (Array.isArray(value)) context.spendRows(value.length);
            return value;
          },
        };
      });
      return isReadAhead && link.name in row ? counted(valueIn(row, link)) : load(row).then(counted);
    },
  };
}

/** Spread into the options of a field that is worked out from the link's value, and from `columns` of its own row. */
export function fromLink<
  Row extends object,
  Key extends keyof Row & string,
  Value,
  Result,
  Column extends keyof Row & string = never,
>(
  _type: ObjectRef<SchemaTypes, unknown, Row>,
  link: Link<Key, Value>,
  reads: { columns?: Column[]; linkedColumns?: (keyof NonNullable<Value> & string)[] },
  resolve: (
    value: Value,
    row: Pick<Row, NoInfer<Column>>,
    context: Context,
    info: GraphQLResolveInfo,
  ) => Result,
): ReadingField<Row, Result | Promise<Awaited<Result>>> {
  const { columns = [], linkedColumns = [] } = reads;
  return {
    extensions: { columns: [...Object.keys(link.by), ...columns], link, linked: { columns: linkedColumns } },
    resolve: (row, _args, context, info) =>
      link.name in row
        ? resolve(valueIn(row, link), row, context, info)
        : (loadLink(context, link, row).then((value) => resolve(value, row, context, info)) as Promise<
            Awaited<Result>
          >),
  };
}
