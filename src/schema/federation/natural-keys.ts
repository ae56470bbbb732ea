// Finds rows by what another service would know of them. Text that can name no row finds none.
import type { Asset, Finding, Template } from '../../db/generated/prisma/client.js';
import { sql } from '../../db/sql.js';
import { IN_SCOPE } from '../../domain/templates/template-list.js';
import { indexBy } from '../../primitives/collections.js';
import { NO_PORT, normalizeHost } from '../../primitives/hosts.js';
import { loadAssetAt } from '../assets/asset.js';
import type { Context } from '../context.js';
import { loadTemplates } from '../templates/template.js';

export async function loadAssetByEndpoint(
  context: Context,
  endpoint: { host: string; port: number | null },
): Promise<Asset | undefined> {
  const host = normalizeHost(endpoint.host);
  return host ? loadAssetAt(context, { host, port: endpoint.port ?? NO_PORT }) : undefined;
}

export async function loadFindingByFingerprint(context: Context, text: string): Promise<Finding | undefined> {
  // The column is a UUID, and other text would fail the statement for the whole batch.
  if (!/^[0-9a-f]{32}$/i.test(text)) return undefined;
  return context.batch('finding by fingerprint', text.toLowerCase(), async (fingerprints) =>
    indexBy(
      await context.actor.store.prisma.finding.findMany({ where: { fingerprint: { in: fingerprints } } }),
      ({ fingerprint }) => fingerprint.replaceAll('-', ''),
    ),
  );
}

/** The team's own template with this slug, or else the public one. */
export async function loadTemplateBySlug(context: Context, slug: string): Promise<Template | undefined> {
  const effective = await context.batch('template by slug', slug.toLowerCase(), async (keys) =>
    indexBy(
      await context.actor.store.query<{ id: string; key: string }>(
        sql`SELECT t.id, t.key FROM template t WHERE t.key = ANY(${keys}::text[]) AND ${IN_SCOPE.EFFECTIVE}`,
      ),
      ({ key }) => key,
    ),
  );
  return loadTemplates(context, effective?.id);
}
