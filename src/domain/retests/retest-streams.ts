// What subscribers follow. Each feed gives rows, from the moment that it is made.
import { batched } from '../../db/batching.js';
import type { FindingChange } from '../../db/generated/prisma/client.js';
import type { TeamStore } from '../../db/team-store.js';
import { GlacisError, notFound } from '../../primitives/errors.js';
import { LIMITS } from '../../primitives/limits.js';
import type { Actor } from '../access/actor.js';
import { type Feed, follow } from '../access/follow.js';
import { findRetests, type RetestRow, UNREAD_RETEST_COLUMNS } from './retest-list.js';

const READ_AT_ONCE = 500;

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
export function oneRetestFeed({ store }: Actor, id: string): Feed<RetestRow> {
  return {
    topic: 'retest',
    id,
    async read() {
      const [retest] = await findRetests(store, [id]);
      if (!retest) throw notFound('retest');
      return retest.status === 'FINISHED' ? [retest] : [];
    },
    isLast: () => true,
  };
}

const finishedAfter = sharedAmongEquals((store, after: Date) =>
  store.prisma.retest.findMany({
    where: { finishedAt: { gt: after } },
    orderBy: { finishedAt: 'asc' },
    take: READ_AT_ONCE,
    omit: UNREAD_RETEST_COLUMNS,
  }),
);

export async function finishedRetestsFeed(actor: Actor): Promise<Feed<RetestRow>> {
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
