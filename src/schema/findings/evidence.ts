import { createContextCache } from '@pothos/core';
import { findMatchedChecks, locateInResponse } from '../../domain/findings/evidence-matches.js';
import type { EvidenceRow, ExchangePart } from '../../domain/findings/finding-rows.js';
import { MAX_RANGES, type TextRange } from '../../engine/matching/locate-matches.js';
import { digestOf } from '../../primitives/ids.js';
import { builder } from '../builder.js';
import type { Context } from '../context.js';
import { describedEnum } from '../enums.js';
import { batch } from '../loaders.js';
import { reading, type ReadingField } from '../look-ahead.js';
import { EMPTY_FOR_VIEWERS, NULL_FOR_VIEWERS } from '../permissions.js';
import { loadText } from './exchanges.js';

const OriginEnum = describedEnum('EvidenceOrigin', 'What produced a piece of evidence.', {
  IMPORT: "A scanner's output.",
  SCAN: 'A scan that Glacis ran.',
  RETEST: 'A retest.',
});

const RAW = 'Credentials are masked. Null for viewers, and where the scanner left it out.';

const TextRangeType = builder.objectRef<TextRange>('TextRange').implement({
  description: "A stretch of a text, counted in UTF-16 units as JavaScript's `slice` does.",
  fields: (t) => ({
    start: t.exposeInt('start', { description: 'Its first unit, from 0.' }),
    end: t.exposeInt('end', { description: 'The unit after its last.' }),
  }),
});

const checkLoaderIn = createContextCache(({ actor }: Context) =>
  batch((ids) => findMatchedChecks(actor.store, ids)),
);

async function loadResponseMatches(evidence: EvidenceRow, context: Context): Promise<TextRange[]> {
  const { findingId, extractedResults } = evidence;
  const [response, check] = await Promise.all([
    loadText(context, evidence, 'response'),
    checkLoaderIn(context).load(findingId),
  ]);
  return response && check
    ? locateInResponse(context.actor.store, { ...check, extractedResults, response })
    : [];
}

export const EvidenceType = builder.objectRef<EvidenceRow>('Evidence');

function text(part: ExchangePart): ReadingField<EvidenceRow, Promise<string | null> | null> {
  return reading(EvidenceType, ['findingId', 'digest', 'byteCounts'], (evidence, _args, context) =>
    loadText(context, evidence, part),
  );
}

EvidenceType.implement({
  description: 'One match, as the scanner reported it.',
  fields: (t) => ({
    id: t.id({
      description: 'For a cache.',
      resolve: ({ findingId, digest }) => digestOf('Evidence', `${findingId} ${digest}`),
    }),
    seenAt: t.expose('seenAt', { type: 'DateTime', description: 'When this very evidence was last seen.' }),
    origin: t.expose('origin', { type: OriginEnum, description: 'What produced it.' }),
    matchedAt: t.exposeString('matchedAt', {
      nullable: true,
      description: 'The URL or address of the match.',
    }),
    reportedHost: t.exposeString('reportedHost', {
      nullable: true,
      description: "The scanner's `host`, as written.",
    }),
    reportedPath: t.exposeString('reportedPath', {
      nullable: true,
      description: "The scanner's `path`, as written.",
    }),
    ip: t.exposeString('ip', { nullable: true, description: 'The address that answered.' }),
    extractedResults: t.exposeStringList('extractedResults', {
      ...EMPTY_FOR_VIEWERS,
      description: "What the template's extractors found. Empty for viewers.",
    }),
    matchedLines: t.exposeIntList('matchedLines', { description: 'The numbers of the lines that matched.' }),
    error: t.exposeString('error', { nullable: true, description: 'An error reported beside the match.' }),
    request: t.string({
      ...NULL_FOR_VIEWERS,
      description: `What was sent. ${RAW}`,
      ...text('request'),
    }),
    response: t.string({
      ...NULL_FOR_VIEWERS,
      description: `What came back. ${RAW}`,
      ...text('response'),
    }),
    responseMatches: t.field({
      ...EMPTY_FOR_VIEWERS,
      type: [TextRangeType],
      description: `The first ${MAX_RANGES} places in \`response\` that hold an extracted result, or a word or pattern of the template that a retest would run. They are in order, and do not overlap. Empty for viewers.`,
      resolve: (evidence, _args, context) => loadResponseMatches(evidence, context),
    }),
    curlCommand: t.string({
      ...NULL_FOR_VIEWERS,
      description: `A command that repeats the request. ${RAW}`,
      ...text('curlCommand'),
    }),
    details: t.expose('details', {
      ...NULL_FOR_VIEWERS,
      type: 'JSONObject',
      description:
        "The result's other keys, like `interaction` or `meta`. Null for viewers, and if there were none.",
    }),
  }),
});
