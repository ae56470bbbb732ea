import type { GraphQLResolveInfo } from 'graphql';
import { Prisma, type Evidence } from '../../db/generated/prisma/client.js';
import { rowFinder } from '../../db/model-rows.js';
import { sql } from '../../db/sql.js';
import { can } from '../../domain/access/actor.js';
import { groupBy } from '../../primitives/collections.js';
import { builder } from '../builder.js';
import type { Context } from '../context.js';
import { describedEnum } from '../enums.js';
import { asksFor } from '../selection.js';

const OriginEnum = describedEnum('EvidenceOrigin', 'What produced a piece of evidence.', {
  IMPORT: "A scanner's output.",
  SCAN: 'A scan that Glacis ran.',
  RETEST: 'A retest.',
});

const RAW = 'Credentials are masked. Null for viewers, and where the scanner left it out.';

/** These can be megabytes, so they are read only when asked for, and never for a viewer. */
const EXCHANGE = { request: true, response: true, curlCommand: true } as const;

const findPieces = rowFinder<Evidence>('evidence', Prisma.EvidenceScalarFieldEnum, EXCHANGE);
const findWholePieces = rowFinder<Evidence>('evidence', Prisma.EvidenceScalarFieldEnum);

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
const asText = (bytes: Uint8Array | null | undefined): string | null =>
  bytes ? decoder.decode(bytes) : null;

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
      resolve: ({ request }) => asText(request),
    }),
    response: t.string({
      nullable: true,
      description: `What came back. ${RAW}`,
      resolve: ({ response }) => asText(response),
    }),
    curlCommand: t.string({
      nullable: true,
      description: `A command that repeats the request. ${RAW}`,
      resolve: ({ curlCommand }) => asText(curlCommand),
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

export async function loadEvidence(
  context: Context,
  findingId: string,
  info: GraphQLResolveInfo,
): Promise<Evidence[]> {
  const isWhole = can(context.actor, 'readEvidence') && asksFor(EXCHANGE, info);
  const pieces = await context.batch(isWhole ? 'whole evidence' : 'evidence', findingId, async (ids) => {
    const find = isWhole ? findWholePieces : findPieces;
    const rows = await find(
      context.actor.store,
      sql`r.finding_id = ANY(${ids}) ORDER BY r.seen_at DESC, r.digest`,
    );
    return groupBy(rows, (row) => row.findingId);
  });
  context.spendRows(pieces?.length ?? 0);
  return pieces ?? [];
}
