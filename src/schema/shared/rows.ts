// Loading rows in batches, so that a query costs the same number of statements whatever its page size.
import { queryFromInfo } from '@pothos/plugin-prisma';
import { responsePathAsArray, type GraphQLResolveInfo } from 'graphql';
import type { Sql } from '../../db/sql.js';
import type { TeamPrisma } from '../../db/team-prisma.js';
import { evaluateForEach } from '../../domain/lists/pages.js';
import { indexBy } from '../../primitives/collections.js';
import type { Context } from '../context.js';

/** The same for a field in every row of a list, and so for everything that can share one statement. */
export function placeOf(info: GraphQLResolveInfo): string {
  return responsePathAsArray(info.path)
    .filter((step) => typeof step === 'string')
    .join('.');
}

/** The columns and relations that the query asks for at this place, as Prisma arguments. */
export function selectionOf(context: Context, info: GraphQLResolveInfo, path?: string[]): object {
  return queryFromInfo({ context, info, path });
}

interface Model<Row> {
  findMany(args: { where: { id: { in: string[] } } }): Promise<Row[]>;
}

/** Gives the rows with these ids, in order, with undefined for any that the team does not have. */
export type RowLoader<Row> = (
  context: Context,
  info: GraphQLResolveInfo,
  ids: readonly string[],
  path?: string[],
) => Promise<(Row | undefined)[]>;

export function rowLoader<Row extends { id: string }>(
  modelOf: (prisma: TeamPrisma) => Model<Row>,
): RowLoader<Row> {
  return (context, info, ids, path) => {
    const place = placeOf(info);
    const load = async (allIds: string[]): Promise<Map<string, Row>> => {
      const where = { id: { in: allIds } };
      const rows = await modelOf(context.actor.store.prisma).findMany({
        ...selectionOf(context, info, path),
        where,
      });
      return indexBy(rows, ({ id }) => id);
    };
    return Promise.all(ids.map((id) => context.batch(`${place} rows`, id, load)));
  };
}

export async function loadOne<Row>(
  loader: RowLoader<Row>,
  context: Context,
  info: GraphQLResolveInfo,
  id: string | null | undefined,
): Promise<Row | undefined> {
  return id ? (await loader(context, info, [id]))[0] : undefined;
}

/** The value of a subquery over one `parent` row, worked out for all parents that ask under this name. */
export function computeFor<Value>(
  context: Context,
  name: string,
  parent: { table: string; id: string },
  subquery: Sql,
): Promise<Value | undefined> {
  return context.batch(name, parent.id, (ids) =>
    evaluateForEach<Value>(context.actor.store, subquery, parent.table, ids),
  );
}
