// Running, stopping, following and scheduling, which work alike for scans and enumerations.
import type { Actor } from '../../domain/access/actor.js';
import { ENUMERATION, type RunKind, type RunRef, SCAN } from '../../domain/imports/runs.js';
import { setScanProxy } from '../../domain/scans/create-scan.js';
import {
  latestExecutionId,
  progressStream,
  refreshEnumeration,
  runNow,
  stopRun,
} from '../../domain/scans/executions.js';
import { deleteSchedule, setSchedule } from '../../domain/scans/schedules.js';
import { notFound } from '../../primitives/errors.js';
import { builder } from '../builder.js';
import { loadLink } from '../links.js';
import { attempt, type Payload } from '../payloads.js';
import { subscribeTo } from '../subscriptions.js';
import { ExecutionType } from './execution.js';
import { EnumerationPayload, ScanPayload } from './mutations.js';
import { ScheduleInput } from './schedule.js';

function addControls(kind: RunKind, type: typeof ScanPayload, startName: string): void {
  const { table } = kind;
  const ID = { required: true, description: `The ${table}.` } as const;
  const act = (id: string, action: (run: RunRef) => Promise<void>): Promise<Payload<{ id: string }>> =>
    attempt(() => action({ kind, id }).then(() => ({ id })));
  const byId = (
    name: string,
    description: string,
    action: (actor: Actor, run: RunRef) => Promise<void>,
  ): void =>
    builder.mutationField(name, (t) =>
      t.field({
        authScopes: { permission: 'triage' },
        type,
        description: `${description} For members.`,
        args: { id: t.arg.id(ID) },
        resolve: (_root, { id }, { actor }) => act(id, (run) => action(actor, run)),
      }),
    );

  byId(`${table}Stop`, 'Stops its execution, if one is running. What that has recorded stays.', stopRun);
  byId(`${table}Unschedule`, 'Deletes its schedule.', deleteSchedule);
  builder.mutationField(`${table}Schedule`, (t) =>
    t.field({
      authScopes: { permission: 'triage' },
      type,
      description: `Does \`${startName}\` again and again, in place of any earlier schedule. For members.`,
      args: { id: t.arg.id(ID), input: t.arg({ type: ScheduleInput, required: true, description: 'When.' }) },
      resolve: (_root, { id, input }, { actor }) => act(id, (run) => setSchedule(actor, run, input)),
    }),
  );
  builder.subscriptionField(`${table}Progressed`, (t) =>
    t.field({
      authScopes: { permission: 'read' },
      type: ExecutionType,
      description:
        'Its latest execution as it stands, and again at each step. The subscription ends with it.',
      args: { id: t.arg.id(ID) },
      async subscribe(_root, { id }, context) {
        const { store } = context.actor;
        const latestId = await loadLink(context, latestExecutionId(kind), { id });
        const execution = latestId && (await store.prisma.execution.findFirst({ where: { id: latestId } }));
        if (!execution) throw notFound(`${table} that Glacis has run`);
        return subscribeTo(context, (actor) => progressStream(actor, execution));
      },
      resolve: (execution) => execution,
    }),
  );
}

addControls(SCAN, ScanPayload, 'scanRun');
addControls(ENUMERATION, EnumerationPayload, 'enumerationRefresh');

const RouteInput = builder.inputType('RefreshRoute', {
  description: "How to reach an enumeration's assets. The enumeration remembers it.",
  fields: (t) => ({
    tunnelId: t.id({ description: "Through this one of the team's tunnels." }),
    isDirect: t.boolean({ description: 'Forget the tunnel that the enumeration was last given.' }),
  }),
});

builder.mutationFields((t) => ({
  scanRun: t.field({
    authScopes: { permission: 'triage' },
    type: ScanPayload,
    description: 'Runs a scan again. One that was imported retests its live and fixed findings. For members.',
    args: { id: t.arg.id({ required: true, description: 'The scan.' }) },
    resolve: (_root, { id }, { actor }) =>
      attempt(() => runNow(actor, { kind: SCAN, id }).then(() => ({ id }))),
  }),
  scanSetProxy: t.field({
    authScopes: { permission: 'triage' },
    type: ScanPayload,
    description: 'Gives a scan that Glacis runs another proxy or tunnel, or its password again. For members.',
    args: {
      id: t.arg.id({ required: true, description: 'The scan.' }),
      proxy: t.arg.string({ required: true, description: 'As for a new scan.' }),
    },
    resolve: (_root, { id, proxy }, { actor }) =>
      attempt(() => setScanProxy(actor, id, proxy).then(() => ({ id }))),
  }),
  enumerationRefresh: t.field({
    authScopes: { permission: 'triage' },
    type: EnumerationPayload,
    description:
      "Probes an enumeration's assets again, and records what changed. It looks for no new ones. For members.",
    args: {
      id: t.arg.id({ required: true, description: 'The enumeration.' }),
      route: t.arg({
        type: RouteInput,
        description: 'By default its last one, or else for each asset the tunnel that its findings remember.',
      }),
    },
    resolve: (_root, { id, route }, { actor }) =>
      attempt(() => refreshEnumeration(actor, id, route ?? {}).then(() => ({ id }))),
  }),
}));
