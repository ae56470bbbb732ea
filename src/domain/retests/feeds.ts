// What subscribers follow. Each feed gives ids, from the moment that it is made.
import { GlacisError, notFound } from '../../primitives/errors.js';
import { LIMITS } from '../../primitives/limits.js';
import type { Actor } from '../access/actor.js';
import { follow, type Feed } from '../follow.js';

const READ_AT_ONCE = 100;

/** Gives the id once it has finished, and ends. */
export function oneRetestFeed({ store }: Actor, id: string): Feed<string> {
  return {
    topic: 'retest',
    id,
    async read() {
      const retest = await store.prisma.retest.findFirst({ where: { id }, select: { status: true } });
      if (!retest) throw notFound('retest');
      return retest.status === 'FINISHED' ? [id] : [];
    },
    isLast: () => true,
  };
}

export async function finishedRetestsFeed({ store: { prisma } }: Actor): Promise<Feed<string>> {
  let after = (await prisma.retest.aggregate({ _max: { finishedAt: true } }))._max.finishedAt ?? new Date(0);
  return {
    topic: 'retest',
    async read() {
      const retests = await prisma.retest.findMany({
        where: { finishedAt: { gt: after } },
        select: { id: true, finishedAt: true },
        orderBy: { finishedAt: 'asc' },
        take: READ_AT_ONCE,
      });
      after = retests.at(-1)?.finishedAt ?? after;
      return retests.map(({ id }) => id);
    },
  };
}

/** A team's writes take turns, so its changes commit in the order of their ids. */
export async function findingChangesFeed(
  { store: { prisma } }: Actor,
  findingId?: string,
): Promise<Feed<string>> {
  let after = (await prisma.findingChange.aggregate({ _max: { id: true } }))._max.id ?? '';
  return {
    topic: 'finding-change',
    async read() {
      const changes = await prisma.findingChange.findMany({
        where: { id: { gt: after }, findingId },
        select: { id: true },
        orderBy: { id: 'asc' },
        take: READ_AT_ONCE,
      });
      after = changes.at(-1)?.id ?? after;
      return changes.map(({ id }) => id);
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
