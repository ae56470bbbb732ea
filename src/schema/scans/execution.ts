import type { ExecutionStatus } from '../../db/generated/prisma/client.js';
import { builder } from '../builder.js';
import { describedEnum } from '../enums.js';

const StatusEnum = describedEnum<ExecutionStatus>('ExecutionStatus', 'How far an execution has got.', {
  RUNNING: 'Checks are waiting or under way.',
  FINISHED: 'Every check was tried.',
  STOPPED: 'A person stopped it. What it had recorded is kept.',
  FAILED: 'It could not go on. What it had recorded is kept.',
});

export const ExecutionType = builder.prismaObject('Execution', {
  description: 'One time that Glacis ran a scan or refreshed an enumeration.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'Opaque.' }),
    status: t.expose('status', { type: StatusEnum, description: 'How far it has got.' }),
    failureReason: t.exposeString('failureReason', {
      nullable: true,
      description: 'Why it ended early, if it did.',
    }),
    isScheduled: t.exposeBoolean('isScheduled', { description: 'A schedule started it, not a person.' }),
    targetCount: t.exposeInt('subjectCount', {
      description: 'The targets, findings or assets that it goes through.',
    }),
    templateCount: t.int({
      description: 'The templates chosen. 0 where findings bring their own.',
      resolve: ({ templateIds }) => templateIds.length,
    }),
    checkCount: t.exposeInt('checkCount', { description: 'The checks that it has to make.' }),
    doneCount: t.exposeInt('doneCount', { description: 'Those made so far.' }),
    matchedCount: t.exposeInt('matchedCount', {
      description: 'Those where the template matched, or the asset answered.',
    }),
    inconclusiveCount: t.exposeInt('inconclusiveCount', {
      description: 'Those that showed nothing: out of scope, unreachable or unsupported.',
    }),
    problems: t.exposeStringList('problems', {
      description:
        'The first ten different reasons for that, and what its scan names that has been deleted since.',
    }),
    startedAt: t.expose('startedAt', { type: 'DateTime', description: 'When it was queued.' }),
    finishedAt: t.expose('finishedAt', {
      type: 'DateTime',
      nullable: true,
      description: 'Null while it runs.',
    }),
  }),
});
