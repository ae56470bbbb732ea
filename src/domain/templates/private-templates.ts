import type { Template } from '../../db/generated/prisma/client.js';
import { notFound } from '../../primitives/errors.js';
import { transactional, type Tx } from '../access/transaction.js';

/** One of the team's own templates, by the id in its YAML or by ours. */
export async function requirePrivateTemplate(
  { prisma, teamId }: Tx,
  slugOrId: string,
): Promise<Pick<Template, 'id'>> {
  const template = await prisma.template.findFirst({
    where: { teamId, OR: [{ key: slugOrId.trim().toLowerCase() }, { id: slugOrId }] },
    select: { id: true },
  });
  if (!template) throw notFound('private template');
  return template;
}

/** Its share ends with it, and a public template with its id takes over again. */
export const deleteTemplate = transactional(async (tx, slugOrId: string): Promise<number> => {
  const { id } = await requirePrivateTemplate(tx, slugOrId);
  return (await tx.prisma.template.deleteMany({ where: { id } })).count;
});
