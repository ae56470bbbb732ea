import type { Template } from '../../db/generated/prisma/client.js';
import { notFound } from '../../primitives/errors.js';
import type { Actor } from '../access/actor.js';

/** One of the team's own templates, by the id in its YAML or by ours. */
export async function requirePrivateTemplate(
  { store, teamId }: Actor,
  slugOrId: string,
): Promise<Pick<Template, 'id'>> {
  const template = await store.prisma.template.findFirst({
    where: { teamId, OR: [{ key: slugOrId.trim().toLowerCase() }, { id: slugOrId }] },
    select: { id: true },
  });
  if (!template) throw notFound('private template');
  return template;
}

/** Its share ends with it, and a public template with its id takes over again. */
export async function deleteTemplate(actor: Actor, slugOrId: string): Promise<number> {
  const { id } = await requirePrivateTemplate(actor, slugOrId);
  return (await actor.store.prisma.template.deleteMany({ where: { id } })).count;
}
