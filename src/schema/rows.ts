// Loading rows in batches, so that a query costs the same number of statements whatever its page size.
import type { RowFinder } from '../db/model-rows.js';
import { sql, type Sql } from '../db/sql.js';
import type { TeamReader } from '../db/team-prisma.js';
import type { TeamStore } from '../db/team-store.js';
import { evaluateForEach } from '../domain/lists/pages.js';
import { indexBy } from '../primitives/collections.js';
import type { Context } from './context.js';
import type { Projection } from './selection.js';

/** Gives the row with this id, or undefined if the team has none. It may lack what a projection leaves out. */
export type RowLoader<Row> = (
  context: Context,
  id: string | null | undefined,
  projection?: Projection,
) => Promise<Row | undefined>;

function loaderOf<Row extends { id: string }>(
  name: string,
  find: (store: TeamStore, ids: string[], projection: Projection) => Promise<Row[]>,
): RowLoader<Row> {
  return (context, id, projection) => {
    if (!id) return Promise.resolve(undefined);
    return context.batch(name + (projection ?? ''), id, async (ids) =>
      indexBy(await find(context.actor.store, ids, projection), (row) => row.id),
    );
  };
}

export function rowLoader<Row extends { id: string }>(
  name: string,
  find: (prisma: TeamReader, where: { id: { in: string[] } }) => Promise<Row[]>,
): RowLoader<Row> {
  const load = loaderOf(name, ({ prisma }, ids) => find(prisma, { id: { in: ids } }));
  return (context, id) => load(context, id);
}

export function sqlRowLoader<Row extends { id: string }>(name: string, find: RowFinder<Row>): RowLoader<Row> {
  return loaderOf(name, (store, ids, projection) =>
    find(store, sql`r.id = ANY(${ids})`, projection?.split(' ')),
  );
}

/** The value of a subquery over one `parent` row, worked out for all parents that ask under this name. */
export function computeFor<Value>(
  context: Context,
  name: string,
  parent: { table?: string; id: string },
  subquery: Sql,
): Promise<Value | undefined> {
  return context.batch(name, parent.id, (ids) =>
    evaluateForEach<Value>(context.actor.store, subquery, parent.table, ids),
  );
}
