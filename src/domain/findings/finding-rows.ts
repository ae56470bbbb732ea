import { selectList } from '../../db/bulk-rows.js';
import { type Definition, type Evidence, type Finding, Prisma } from '../../db/generated/prisma/client.js';
import { findByIds, rowFinder } from '../../db/model-rows.js';
import { commaSeparated, raw, sql, TEAM, type TeamSql } from '../../db/sql.js';
import { distinct } from '../../primitives/text.js';
import { knowledgeWhere } from '../filters/knowledge.js';

const INTERNAL = {
  teamId: true,
  checkKey: true,
  matchKey: true,
  undatedMatches: true,
  absentSince: true,
  absentCount: true,
  verifyAt: true,
  fixLoggedAt: true,
  dueFrom: true,
  duePriority: true,
  priorityRises: true,
  dueNotice: true,
  createdAt: true,
} as const;

export type FindingRow = Omit<Finding, keyof typeof INTERNAL>;

const findingsWhere = rowFinder<FindingRow>('finding', Prisma.FindingScalarFieldEnum, { omit: INTERNAL });

export const findFindings = findByIds(findingsWhere);

export function findFindingsByFingerprint(db: TeamSql, fingerprints: string[]): Promise<FindingRow[]> {
  return findingsWhere(db, sql`r.fingerprint = ANY(${fingerprints}::uuid[])`);
}

/** `allCveIds` has its template's CVEs too, perhaps with repeats. */
export type DefinitionRow = Omit<Definition, 'teamId' | 'encodedSource'> & {
  hasSource: boolean;
  allCveIds: string[];
};

export const definitionsWhere = rowFinder<DefinitionRow, 'hasSource' | 'allCveIds'>(
  'definition',
  Prisma.DefinitionScalarFieldEnum,
  {
    omit: { teamId: true, encodedSource: true },
    computed: {
      hasSource: sql`r.encoded_source IS NOT NULL`,
      allCveIds: sql`(SELECT k."cveIds" FROM ${knowledgeWhere(sql`d.id = r.id`)} k)`,
    },
  },
);

/** These can be megabytes, so they are read apart. */
const EXCHANGE = { request: true, response: true, curlCommand: true } as const;

export type ExchangePart = keyof typeof EXCHANGE;

/** `byteCounts` has no value for a part that the scanner left out. */
export type EvidenceRow = Omit<Evidence, 'teamId' | ExchangePart> & {
  byteCounts: Record<ExchangePart, number | null>;
};

export const evidenceWhere = rowFinder<EvidenceRow, 'byteCounts'>(
  'evidence',
  Prisma.EvidenceScalarFieldEnum,
  {
    omit: { teamId: true, ...EXCHANGE },
    computed: {
      byteCounts: sql`json_build_object('request', octet_length(r.request), 'response', octet_length(r.response),
      'curlCommand', octet_length(r.curl_command))`,
    },
  },
);

/** What the texts of a piece of evidence are read by. */
export type EvidenceRef = Pick<EvidenceRow, 'findingId' | 'digest' | 'byteCounts'>;

export type EvidenceExchange = Pick<Evidence, 'findingId' | 'digest'> & Record<ExchangePart, string | null>;

/** Only these parts are read. They come in base64, which is a third shorter than the hex that bytes travel in. */
export function findExchanges(
  db: TeamSql,
  pieces: EvidenceRef[],
  parts: ExchangePart[],
): Promise<EvidenceExchange[]> {
  const columns = { request: sql`e.request`, response: sql`e.response`, curlCommand: sql`e.curl_command` };
  return db.query<EvidenceExchange>(sql`
    SELECT ${selectList('e', { findingId: true, digest: true })},
      ${commaSeparated(parts.map((part) => sql`encode(${columns[part]}, 'base64') AS ${raw(`"${part}"`)}`))}
    FROM evidence e
    WHERE e.team_id = ${TEAM} AND e.finding_id = ANY(${distinct(pieces.map(({ findingId }) => findingId))})
      AND e.finding_id || e.digest::text = ANY(${pieces.map(({ findingId, digest }) => findingId + digest)})`);
}
