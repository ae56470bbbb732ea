import {
  findTimelineEntries,
  TIMELINE_LIST,
  TIMELINE_OF_FINDING,
  type TimelineEntry,
  type TimelineKind,
} from '../../domain/reports/timeline.js';
import { builder, optional } from '../builder.js';
import { describedEnum, VerdictEnum } from '../enums.js';
import { ChangeType } from '../findings/change.js';
import { CommentType } from '../findings/comment.js';
import { FindingType } from '../findings/finding.js';
import { RequestType } from '../findings/request.js';
import { defineConnection } from '../lists/connections.js';
import { linkedConnection } from '../lists/list-fields.js';
import { loadModel } from '../loaders.js';

const KindEnum = describedEnum<TimelineKind>('FindingTimelineKind', 'What an entry of a timeline tells of.', {
  CHANGE: 'An entry of its history, or its beginning. See `change`.',
  COMMENT: 'See `comment`.',
  REQUEST: 'Somebody asked for an acceptance or a false positive. See `request`.',
  DECISION: 'Somebody approved or declined that. See `request`.',
  RETEST: 'See `retest`.',
  SCAN: 'A scan matched it, or checked it and did not. See `verdict` and `scan`.',
});

const subjectOf =
  (...kinds: TimelineKind[]) =>
  ({ kind, subjectId }: TimelineEntry): string | null =>
    kinds.includes(kind) ? subjectId : null;

const EntryType = builder.objectRef<TimelineEntry>('FindingTimelineEntry').implement({
  description: 'One thing that happened to a finding, or was said about it.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'Opaque.' }),
    kind: t.expose('kind', { type: KindEnum, description: 'Which of the fields below tells the rest.' }),
    at: t.expose('at', {
      type: 'DateTime',
      description: "When it happened. For a scan, by the scanner's clock.",
    }),
    user: t.field({
      type: 'User',
      ...optional('Who did it. Null if no user of Glacis did.'),
      resolve: ({ userId }, _args, context, info) => loadModel('User', userId, context, info),
    }),
    verdict: t.expose('verdict', {
      type: VerdictEnum,
      ...optional('What a scan or a finished retest showed.'),
    }),
    reason: t.exposeString(
      'reason',
      optional('The reason for the change, request, decision or verdict, if it has one.'),
    ),
    change: t.field({
      type: ChangeType,
      ...optional('Null unless the kind is CHANGE.'),
      resolve: (entry, _args, context, info) =>
        loadModel('FindingChange', subjectOf('CHANGE')(entry), context, info),
    }),
    comment: t.field({
      type: CommentType,
      ...optional('Null unless the kind is COMMENT.'),
      resolve: subjectOf('COMMENT'),
    }),
    request: t.field({
      type: RequestType,
      ...optional('As it stands now. Null unless the kind is REQUEST or DECISION.'),
      resolve: subjectOf('REQUEST', 'DECISION'),
    }),
    retest: t.field({
      type: 'Retest',
      ...optional('Null unless the kind is RETEST.'),
      resolve: subjectOf('RETEST'),
    }),
    scan: t.field({
      type: 'Scan',
      ...optional('Null unless the kind is SCAN.'),
      resolve: (entry, _args, context, info) => loadModel('Scan', subjectOf('SCAN')(entry), context, info),
    }),
  }),
});

defineConnection(TIMELINE_LIST, {
  node: EntryType,
  find: findTimelineEntries,
  access: { permission: 'readOwned' },
  filter: (t) => ({ kinds: t.field({ type: [KindEnum], description: 'What it tells of.' }) }),
  sortFields: { TIME: 'When it happened.' },
});

builder.objectField(FindingType, 'timeline', (t) =>
  t.field(
    linkedConnection(
      TIMELINE_LIST,
      TIMELINE_OF_FINDING,
      'Its history, comments, requests, retests and scans, in one list.',
    ),
  ),
);
