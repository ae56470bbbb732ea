import { insertRows, type Columns } from '../../db/bulk-rows.js';
import { sql, TEAM } from '../../db/sql.js';
import type { TeamSql } from '../../db/team-store.js';
import type { DefinitionRecord } from '../../importers/findings/finding-record.js';
import { indexBy } from '../../primitives/collections.js';
import type { KeyedMatch } from './merge-match.js';

/** What a definition and a template have in common. */
export const DESCRIPTION_COLUMNS: Columns<Omit<DefinitionRecord, 'path' | 'url' | 'encodedSource'>> = {
  slug: 'text',
  name: 'text',
  protocol: 'text',
  category: 'text',
  authors: 'text[]',
  tags: 'text[]',
  description: 'text',
  impact: 'text',
  remediation: 'text',
  references: 'text[]',
  cveIds: 'text[]',
  cweIds: 'text[]',
  cpe: 'text',
  cvssVector: 'text',
  cvssScore: 'float8',
  epssScore: 'float8',
  epssPercentile: 'float8',
  metadata: 'jsonb',
};

const DEFINITION_COLUMNS: Columns<DefinitionRecord & { id: string }> = {
  ...DESCRIPTION_COLUMNS,
  id: 'uuid',
  path: 'text',
  url: 'text',
  encodedSource: 'text',
};

export async function storeDefinitions(
  tx: TeamSql,
  matches: readonly KeyedMatch[],
  isFromUploadKey: boolean,
): Promise<void> {
  const unstored = indexBy(matches, ({ definitionId }) => definitionId);
  const stored = await tx.query<{ id: string }>(sql`
    SELECT id FROM definition WHERE team_id = ${TEAM} AND id = ANY(${[...unstored.keys()]}::uuid[])
    AND (${isFromUploadKey} OR NOT is_from_upload_key)`);
  for (const { id } of stored) unstored.delete(id);
  const rows = [...unstored].map(([id, { record }]) => Object.assign({ id }, record.definition));
  await insertRows(tx, 'definition', DEFINITION_COLUMNS, rows, {
    computed: { isFromUploadKey: sql`${isFromUploadKey}::boolean` },
    // Once a member has brought the very same template, it is vouched for.
    onConflict: sql`ON CONFLICT (team_id, id) DO UPDATE SET is_from_upload_key = FALSE`,
  });
}
