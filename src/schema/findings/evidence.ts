import type { Evidence } from '../../db/generated/prisma/client.js';
import { can } from '../../domain/access/actor.js';
import { groupBy } from '../../primitives/collections.js';
import { builder } from '../builder.js';
import type { Context } from '../context.js';
import { describedEnum } from '../shared/enums.js';

const OriginEnum = describedEnum('EvidenceOrigin', 'What produced a piece of evidence.', {
  IMPORT: "A scanner's output.",
  SCAN: 'A scan that Glacis ran.',
  RETEST: 'A retest.',
});

const RAW = 'Credentials are masked. Null for viewers, and where the scanner left it out.';

/** These can be megabytes, so they are read only when asked for. */
const EXCHANGE = { request: true, response: true, curlCommand: true } as const;

async function loadRawText(
  context: Context,
  { findingId, digest }: Evidence,
  part: keyof typeof EXCHANGE,
): Promise<string | null> {
  if (!can(context.actor, 'readEvidence')) return null;
  const exchanges = await context.batch('exchanges', findingId, async (ids) => {
    const rows = await context.actor.store.prisma.evidence.findMany({
      where: { findingId: { in: ids } },
      select: { findingId: true, digest: true, ...EXCHANGE },
    });
    return groupBy(rows, (row) => row.findingId);
  });
  const bytes = exchanges?.find((exchange) => exchange.digest === digest)?.[part];
  return bytes ? Buffer.from(bytes).toString() : null;
}

export const EvidenceType = builder.prismaObject('Evidence', {
  description: 'One match, as the scanner reported it.',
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
      resolve: (evidence, _args, context) => loadRawText(context, evidence, 'request'),
    }),
    response: t.string({
      nullable: true,
      description: `What came back. ${RAW}`,
      resolve: (evidence, _args, context) => loadRawText(context, evidence, 'response'),
    }),
    curlCommand: t.string({
      nullable: true,
      description: `A command that repeats the request. ${RAW}`,
      resolve: (evidence, _args, context) => loadRawText(context, evidence, 'curlCommand'),
    }),
    details: t.field({
      type: 'JSONObject',
      nullable: true,
      description:
        "The result's other keys, like `interaction` or `meta`. Null for viewers, and if there were none.",
      resolve: ({ details }, _args, { actor }) => (can(actor, 'readEvidence') ? details : null),
    }),
  }),
});

export async function loadEvidence(context: Context, findingId: string): Promise<Evidence[]> {
  const pieces = await context.batch('evidence', findingId, async (ids) => {
    const rows = await context.actor.store.prisma.evidence.findMany({
      omit: EXCHANGE,
      where: { findingId: { in: ids } },
      orderBy: [{ seenAt: 'desc' }, { digest: 'asc' }],
    });
    return groupBy(rows, (row) => row.findingId);
  });
  context.spendRows(pieces?.length ?? 0);
  // The type's own resolvers never touch the omitted columns.
  return (pieces ?? []) as Evidence[];
}
