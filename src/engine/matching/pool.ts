import { inOwnersTurn, runInThread } from '../../primitives/threads.js';
import { unlessAborted, withDeadline } from '../deadline.js';
import type { Egress } from '../egress.js';
import { CHECK_LIMITS } from '../limits.js';
import { Doubt } from '../problems.js';
import type { TaskReply, Tasks } from './worker.js';

const TOO_SLOW = `The template took over the limit of ${CHECK_LIMITS.taskMs / 1000} seconds to work through one answer. Simplify its regular expressions, or run it with your scanner.`;
const NO_TURN =
  "The team's other checks kept its threads busy with slow templates. Retest when they have finished.";

/** Runs a task in one of the team's threads. Time that runs out here is never blamed on the target. */
export async function offThread<Name extends keyof Tasks>(
  name: Name,
  input: Parameters<Tasks[Name]>[0],
  { egress, signal: parent }: { egress: Pick<Egress, 'teamId'>; signal: AbortSignal },
): Promise<Awaited<ReturnType<Tasks[Name]>>> {
  const run = (turn: AbortSignal): Promise<unknown> =>
    withDeadline({ ms: CHECK_LIMITS.taskMs, reason: TOO_SLOW, parent: turn }, (signal) =>
      unlessAborted(runInThread('engine/matching/worker', 'default', { name, input }, signal), signal),
    );
  const reply = (await withDeadline({ ms: 2 * CHECK_LIMITS.taskMs, reason: NO_TURN, parent }, (turn) =>
    unlessAborted(
      inOwnersTurn(egress.teamId ?? '', () => run(turn)),
      turn,
    ),
  )) as TaskReply;
  if ('doubt' in reply) throw new Doubt(reply.doubt, 'CHECK_WORKS');
  return reply.result as Awaited<ReturnType<Tasks[Name]>>;
}
