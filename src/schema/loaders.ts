// Rows are loaded in batches, so that a query costs the same number of statements whatever its page size.
import { createContextCache } from '@pothos/core';
import { dataloaderGetter, type LoadableObjectRef } from '@pothos/plugin-dataloader';
import { queryFromInfo } from '@pothos/plugin-prisma';
import DataLoader from 'dataloader';
import type { GraphQLResolveInfo } from 'graphql';
import type PrismaTypes from '../db/generated/pothos.js';
import type { Prisma } from '../db/generated/prisma/client.js';
import type { Selection } from '../db/model-rows.js';
import type { TeamPrisma } from '../db/team-prisma.js';
import type { TeamStore } from '../db/team-store.js';
import { indexBy } from '../primitives/collections.js';
import { distinct } from '../primitives/text.js';
import type { SchemaTypes } from './builder.js';
import type { Context } from './context.js';
import { selectionOf } from './look-ahead.js';

/**
 * Nothing is cached, so a field never misses what a mutation before it has changed. Batches are cut, so that
 * an operation meets its limits before all is loaded, and others get their turn.
 */
export const UNCACHED = { cache: false, maxBatchSize: 2000 };

type Find<Row> = (store: TeamStore, keys: string[], selection?: Selection) => Promise<Row[]>;

/** The options of a loadable type or field. A key without a row loads as null. */
interface Loadable<Row> {
  load: (keys: string[], context: Context) => Promise<Row[]>;
  sort: (row: Row) => string;
  loaderOptions: typeof UNCACHED;
}

export function byKey<Row>(find: Find<Row>, keyOf: (row: Row) => string): Loadable<Row> {
  return {
    load: (keys, { actor }) => find(actor.store, distinct(keys)),
    sort: keyOf,
    loaderOptions: UNCACHED,
  };
}

export function byId<Row extends { id: string }>(find: Find<Row>): Loadable<Row> {
  return byKey(find, ({ id }) => id);
}

export type Loader<Row> = (context: Context, key: string) => Promise<Row | null>;

/** Makes a loader that several fields share. */
export function loader<Row>({ load, sort, loaderOptions }: Loadable<Row>): Loader<Row> {
  const loaderIn = dataloaderGetter<string, Row, string>(loaderOptions, load as never, undefined, sort);
  return (context, key) => loaderIn(context).load(key);
}

type LoadableType<Row> = LoadableObjectRef<SchemaTypes, string | Row, Row, string, string>;

/** Gives the loader of a loadable type, for a resolver that must see the row itself. */
export function loaderOf<Row>(type: Pick<LoadableType<Row>, 'getDataloader'>): Loader<Row> {
  return (context, id) => type.getDataloader(context).load(id);
}

/** A key without a row is left out. */
export async function loadAll<Row>(load: Loader<Row>, context: Context, keys: string[]): Promise<Row[]> {
  context.spendRows(keys.length);
  return (await Promise.all(distinct(keys).map((key) => load(context, key)))).filter((row) => row !== null);
}

type ModelRow<Name extends Prisma.ModelName> = PrismaTypes[Name]['Shape'] & { id: string };

/** Finds a Prisma model's rows by id. `query` is from `queryFromInfo`, and names the relations to include. */
export function findModels<Name extends Prisma.ModelName>(
  model: Name,
): (store: TeamStore, ids: string[], asked: { query: object }) => Promise<ModelRow<Name>[]> {
  const delegate = (model.charAt(0).toLowerCase() + model.slice(1)) as keyof TeamPrisma;
  return ({ prisma }, ids, { query }) =>
    (prisma[delegate] as { findMany(args: object): Promise<ModelRow<Name>[]> }).findMany({
      ...query,
      where: { id: { in: ids } },
    });
}

/**
 * Resolves a link to a Prisma model that is no `t.relation`, since the parent was not loaded with Pothos's query.
 * A big list's link gives `findColumns`, which spares its page Prisma's query when only columns are selected.
 */
export async function loadModel<Name extends Prisma.ModelName>(
  model: Name,
  id: string | null | undefined,
  context: Context,
  info: GraphQLResolveInfo,
  findColumns?: Find<ModelRow<Name>>,
): Promise<ModelRow<Name> | undefined> {
  if (!id) return undefined;
  const { hasRelations, rows } = oncePerField(context, info, () => {
    const columns = findColumns && selectionOf(info).columns;
    if (columns) return { rows: batchById((ids) => findColumns(context.actor.store, ids, { columns })) };
    const query = queryFromInfo({ context, info });
    return {
      hasRelations: Object.keys(query).length > 0,
      rows: batchById((ids) => findModels(model)(context.actor.store, ids, { query })),
    };
  });
  // Pothos notes for each parent which relations are loaded, and would load the others' again.
  if (hasRelations) queryFromInfo({ context, info });
  return rows.load(id);
}

export function batch<Value>(
  load: (keys: string[]) => Promise<Map<string, Value>>,
  maxBatchSize = UNCACHED.maxBatchSize,
): DataLoader<string, Value | undefined> {
  return new DataLoader(
    async (keys) => {
      const values = await load(distinct(keys));
      return keys.map((key) => values.get(key));
    },
    { ...UNCACHED, maxBatchSize },
  );
}

export function batchById<Row extends { id: string }>(
  find: (ids: string[]) => Promise<Row[]>,
  maxBatchSize?: number,
): DataLoader<string, Row | undefined> {
  return batch(async (ids) => indexBy(await find(ids), ({ id }) => id), maxBatchSize);
}

const valuesByField = createContextCache(() => new Map<object, unknown>());

/** A field has the same nodes and arguments in every row of a list, so its resolver can make one value for all. */
export function oncePerField<Value>(
  context: Context,
  { fieldNodes }: GraphQLResolveInfo,
  make: () => Value,
): Value {
  const values = valuesByField(context);
  if (!values.has(fieldNodes)) values.set(fieldNodes, make());
  return values.get(fieldNodes) as Value;
}
