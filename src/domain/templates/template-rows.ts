import { Prisma, type Template } from '../../db/generated/prisma/client.js';
import { findByIds, rowFinder } from '../../db/model-rows.js';
import { sql, type TeamSql } from '../../db/sql.js';
import { IN_SCOPE } from '../filters/knowledge.js';

const BULKY = { source: true, words: true, nameWords: true } as const;

export type TemplateRow = Omit<Template, keyof typeof BULKY>;

export const templatesWhere = rowFinder<TemplateRow>('template', Prisma.TemplateScalarFieldEnum, {
  omit: BULKY,
});

export const findTemplates = findByIds(templatesWhere);

export const findTemplateSources = findByIds(
  rowFinder<Pick<Template, 'id' | 'source'>>('template', { id: true, source: true }),
);

/** Finds, for each key, the team's own template or else the public one. */
export function findTemplatesByKey(db: TeamSql, keys: string[]): Promise<TemplateRow[]> {
  return templatesWhere(
    db,
    sql`r.id IN (SELECT t.id FROM template t WHERE t.key = ANY(${keys}::text[]) AND ${IN_SCOPE.EFFECTIVE})`,
  );
}
