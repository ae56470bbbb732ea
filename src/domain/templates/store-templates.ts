import { isDeepStrictEqual } from 'node:util';
import { insertRows, takeIncoming, type Columns } from '../../db/bulk-rows.js';
import { lockShared, SHARED } from '../../db/shared-tables.js';
import { raw, sql, TEAM } from '../../db/sql.js';
import type { TeamSql } from '../../db/team-store.js';
import { asFreeForm } from '../../importers/fields.js';
import type { TemplateRecord } from '../../importers/templates/template-files.js';
import { indexBy } from '../../primitives/collections.js';
import { newId } from '../../primitives/ids.js';
import { searchableWords } from '../../primitives/query/words.js';
import { DESCRIPTION_COLUMNS } from '../findings/store-definitions.js';
import type { BatchContext } from '../imports/batch-context.js';
import { tallyOf, type Outcome, type Tally } from '../imports/counts.js';

type TemplateRow = Omit<TemplateRecord, 'source'> & {
  key: string;
  words: string;
  nameWords: string;
  isFromUploadKey: boolean;
  updatedAt: Date;
};

type Stored = Pick<TemplateRow, 'key' | 'digest' | 'isFromUploadKey'> &
  Record<'directory' | 'filename' | 'category' | 'release', string | null> & { aiMeta: unknown };

export const TEMPLATE_COLUMNS: Columns<TemplateRow> = {
  ...DESCRIPTION_COLUMNS,
  key: 'text',
  severity: 'severity',
  directory: 'text',
  filename: 'text',
  vendor: 'text',
  product: 'text',
  aiMeta: 'jsonb',
  release: 'text',
  digest: 'text',
  words: 'text',
  nameWords: 'text',
  isFromUploadKey: 'boolean',
  updatedAt: 'timestamptz',
};

function toRow(
  { source, ...record }: TemplateRecord,
  stored: Stored | undefined,
  context: Pick<BatchContext, 'isFromUploadKey' | 'now'>,
): TemplateRow & { base64: string } {
  const { slug, name, description, tags, authors, vendor, product, cveIds } = record;
  const isSameSource = stored?.digest === record.digest;
  return {
    ...record,
    // A file sent by itself says nothing of where it belongs.
    ...(stored &&
      !record.directory && {
        directory: stored.directory ?? undefined,
        category: stored.category ?? undefined,
      }),
    filename: record.filename ?? stored?.filename ?? undefined,
    release: (isSameSource && stored.release) || record.release,
    aiMeta: record.aiMeta ?? (isSameSource ? asFreeForm(stored.aiMeta) : undefined),
    isFromUploadKey: context.isFromUploadKey && (!isSameSource || stored.isFromUploadKey),
    key: slug.toLowerCase(),
    nameWords: searchableWords([slug, name]),
    words: searchableWords([slug, name, description, vendor, product, ...tags, ...authors, ...cveIds]),
    updatedAt: context.now,
    base64: source.toString('base64'),
  };
}

function outcomeOf(row: TemplateRow, stored: Stored | undefined): Outcome {
  if (!stored) return 'created';
  const isSame = (Object.keys(stored) as (keyof Stored)[]).every((key) =>
    isDeepStrictEqual(row[key] ?? null, stored[key]),
  );
  return isSame ? 'unchanged' : 'updated';
}

/** Creates or updates templates by their id, in the public library or among the team's own. */
export async function storeTemplates(
  tx: TeamSql,
  records: TemplateRecord[],
  context: Pick<BatchContext, 'isFromUploadKey' | 'now'>,
  isPublic: boolean,
): Promise<Tally> {
  if (isPublic) await lockShared(tx, 'template');
  const owner = isPublic ? sql`CASE WHEN ${SHARED} THEN NULL::text END` : sql`${TEAM}::text`;
  const stored = await tx.query<Stored>(sql`
    SELECT key, digest, directory, filename, category, release, ai_meta AS "aiMeta", is_from_upload_key AS "isFromUploadKey"
    FROM template WHERE team_id IS NOT DISTINCT FROM ${owner} AND key = ANY(${records.map(({ slug }) => slug.toLowerCase())}::text[])`);
  const storedByKey = indexBy(stored, ({ key }) => key);
  const steps = records.map((record) => {
    const before = storedByKey.get(record.slug.toLowerCase());
    const row = toRow(record, before, context);
    return { row: { ...row, newId: newId() }, outcome: outcomeOf(row, before) };
  });

  const changed: TemplateRow[] = steps.filter(({ outcome }) => outcome !== 'unchanged').map(({ row }) => row);
  await insertRows(tx, 'template', TEMPLATE_COLUMNS, changed, {
    owner,
    computed: {
      id: raw('r."newId"'),
      source: raw(`decode(r.base64, 'base64')`),
      createdAt: raw('r."updatedAt"'),
    },
    helperColumns: { newId: 'text', base64: 'text' },
    onConflict: sql`ON CONFLICT ((coalesce(team_id, '')), key) DO UPDATE SET ${takeIncoming([...Object.keys(TEMPLATE_COLUMNS), 'source'])}`,
  });
  return tallyOf(steps.map(({ outcome }) => outcome));
}
