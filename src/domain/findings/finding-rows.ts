import { selectList } from '../../db/bulk-rows.js';
import { type Definition, type Evidence, type Finding, Prisma } from '../../db/generated/prisma/client.js';
import { findByIds, rowFinder } from '../../db/model-rows.js';
import { sql, TEAM, type TeamSql } from '../../db/sql.js';
import { knowledgeWhere } from '../filters/knowledge.js';

const INTERNAL = { teamId: true, checkKey: true, createdAt: true } as const;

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

export const findDefinitions = findByIds(
  rowFinder<DefinitionRow, 'hasSource' | 'allCveIds'>('definition', Prisma.DefinitionScalarFieldEnum, {
    omit: { teamId: true, encodedSource: true },
    computed: {
      hasSource: sql`r.encoded_source IS NOT NULL`,
      allCveIds: sql`(SELECT k."cveIds" FROM ${knowledgeWhere(sql`d.id = r.id`)} k)`,
    },
  }),
);

/** These can be megabytes, so they are read apart. */
const EXCHANGE = { request: true, response: true, curlCommand: true } as const;

export type EvidenceRow = Omit<Evidence, 'teamId' | keyof typeof EXCHANGE>;
export type EvidenceExchange = Pick<Evidence, 'findingId' | 'digest' | keyof typeof EXCHANGE>;

const evidenceWhere = rowFinder<EvidenceRow>('evidence', Prisma.EvidenceScalarFieldEnum, {
  omit: { teamId: true, ...EXCHANGE },
});

export function findEvidence(db: TeamSql, findingIds: string[]): Promise<EvidenceRow[]> {
  return evidenceWhere(db, sql`r.finding_id = ANY(${findingIds}) ORDER BY r.seen_at DESC, r.digest`);
}

export function findExchanges(db: TeamSql, findingIds: string[]): Promise<EvidenceExchange[]> {
  return db.query<EvidenceExchange>(sql`
    SELECT ${selectList('e', { findingId: true, digest: true, ...EXCHANGE })}
    FROM evidence e WHERE e.team_id = ${TEAM} AND e.finding_id = ANY(${findingIds})`);
}
