// What subscribers follow. Each feed gives rows, from the moment that it is made.
import { batched } from '../../db/batching.js';
import { Prisma, type FindingChange, type Retest } from '../../db/generated/prisma/client.js';
import { rowFinder } from '../../db/model-rows.js';
import { sql } from '../../db/sql.js';
import type { TeamStore } from '../../db/team-store.js';
import { GlacisError, notFound } from '../../primitives/errors.js';
import { LIMITS } from '../../primitives/limits.js';
import type { Actor } from '../access/actor.js';
import { follow, type Feed } from '../access/follow.js';

const READ_AT_ONCE = 500;

/** Without its exchange, its template's source and its proxy. */
export const findRetests = rowFinder<Retest>('retest', Prisma.RetestScalarFieldEnum, {
  request: true,
  response: true,
  curlCommand: true,
  source: true,
  proxyUrl: true,
});

/** Subscribers that have got equally far share one read. */
function sharedAmongEquals<Position, Row>(
  read: (store: TeamStore, position: Position) => Promise<Row[]>,
): (actor: Actor, position: Position) => Promise<Row[]> {
  const shared = batched(
    (_key: string, [first]: (() => Promise<Row[]>)[]) => first?.() ?? Promise.resolve([]),
  );
  return ({ store, teamId }, position) =>
    shared(JSON.stringify([teamId, position]), () => read(store, position));
}

/** Gives it once it has finished, and ends. */
export function oneRetestFeed({ store }: Actor, id: string): Feed<Retest> {
  return {
    topic: 'retest',
    id,
    async read() {
      const [retest] = await findRetests(store, sql`r.id = ${id}`);
      if (!retest) throw notFound('retest');
      return retest.status === 'FINISHED' ? [retest] : [];
    },
    isLast: () => true,
  };
}

const finishedAfter = sharedAmongEquals((store, after: Date) =>
  findRetests(store, sql`r.finished_at > ${after} ORDER BY r.finished_at LIMIT ${READ_AT_ONCE}`),
);

export async function finishedRetestsFeed(actor: Actor): Promise<Feed<Retest>> {
  const { _max: latest } = await actor.store.prisma.retest.aggregate({ _max: { finishedAt: true } });
  let after = latest.finishedAt ?? new Date(0);
  return {
    topic: 'retest',
    async read() {
      const retests = await finishedAfter(actor, after);
      after = retests.at(-1)?.finishedAt ?? after;
      return retests;
    },
  };
}

const changedAfter = sharedAmongEquals(
  ({ prisma }, { after, findingId }: { after: string; findingId?: string }) =>
    prisma.findingChange.findMany({
      where: { id: { gt: after }, findingId },
      orderBy: { id: 'asc' },
      take: READ_AT_ONCE,
    }),
);

/** A team's writes take turns, so its changes commit in the order of their ids. */
export async function findingChangesFeed(actor: Actor, findingId?: string): Promise<Feed<FindingChange>> {
  let after = (await actor.store.prisma.findingChange.aggregate({ _max: { id: true } }))._max.id ?? '';
  return {
    topic: 'finding-change',
    async read() {
      const changes = await changedAfter(actor, { after, findingId });
      after = changes.at(-1)?.id ?? after;
      return changes;
    },
  };
}

export async function awaitRetest(actor: Actor, id: string): Promise<void> {
  const finishes = follow(actor, oneRetestFeed(actor, id), AbortSignal.timeout(LIMITS.verdictWaitMs));
  const { done } = await finishes.next();
  await finishes.return();
  if (done)
    throw new GlacisError(
      'TIMEOUT',
      `The retest ${id} has not finished within ${LIMITS.verdictWaitMs / 1000} seconds. It goes on: ask for it later.`,
    );
}
