import type { GraphQLResolveInfo } from 'graphql';
import type { Evidence } from '../../db/generated/prisma/client.js';
import { can } from '../../domain/access/actor.js';
import { groupBy } from '../../primitives/collections.js';
import { builder } from '../builder.js';
import type { Context } from '../context.js';
import { describedEnum } from '../shared/enums.js';
import { placeOf, selectionOf } from '../shared/rows.js';

const OriginEnum = describedEnum('EvidenceOrigin', 'What produced a piece of evidence.', {
  IMPORT: "A scanner's output.",
  SCAN: 'A scan that Glacis ran.',
  RETEST: 'A retest.',
});

const RAW = 'Credentials are masked. Null for viewers, and where the scanner left it out.';

function rawText(bytes: Uint8Array | null, { actor }: Context): string | null {
  return bytes && can(actor, 'readEvidence') ? Buffer.from(bytes).toString() : null;
}

export const EvidenceType = builder.prismaObject('Evidence', {
  description: 'One match, as the scanner reported it.',
  // Requests and responses can be megabytes, so they are read only when asked for.
  select: { findingId: true },
  fields: (t) => ({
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
      description: "What the template's extractors found.",
    }),
    matchedLines: t.exposeIntList('matchedLines', { description: 'The numbers of the lines that matched.' }),
    error: t.exposeString('error', { nullable: true, description: 'An error reported beside the match.' }),
    request: t.string({
      nullable: true,
      description: `What was sent. ${RAW}`,
      select: { request: true },
      resolve: ({ request }, _args, context) => rawText(request, context),
    }),
    response: t.string({
      nullable: true,
      description: `What came back. ${RAW}`,
      select: { response: true },
      resolve: ({ response }, _args, context) => rawText(response, context),
    }),
    curlCommand: t.string({
      nullable: true,
      description: `A command that repeats the request. ${RAW}`,
      select: { curlCommand: true },
      resolve: ({ curlCommand }, _args, context) => rawText(curlCommand, context),
    }),
    details: t.field({
      type: 'JSONObject',
      nullable: true,
      description:
        "The result's other keys, like `interaction` or `meta`. Null for viewers, and if there were none.",
      select: { details: true },
      resolve: ({ details }, _args, { actor }) => (can(actor, 'readEvidence') ? details : null),
    }),
  }),
});

export async function loadEvidence(
  context: Context,
  info: GraphQLResolveInfo,
  findingId: string,
): Promise<Evidence[]> {
  const pieces = await context.batch(placeOf(info), findingId, async (ids) => {
    const rows = await context.actor.store.prisma.evidence.findMany({
      ...selectionOf(context, info),
      where: { findingId: { in: ids } },
      orderBy: [{ seenAt: 'desc' }, { digest: 'asc' }],
    });
    return groupBy(rows, (row) => row.findingId);
  });
  context.spendRows(pieces?.length ?? 0);
  return pieces ?? [];
}
