// The entities and their keys. Only the key of a representation is read: every answer is a stored row.
import type { ObjectRef } from '@pothos/core';
import type { GraphQLResolveInfo } from 'graphql';
import { z } from 'zod';
import type { Leak } from '../../db/generated/prisma/client.js';
import { endpointKey, type ListedAsset } from '../../domain/assets/asset-rows.js';
import { findFindingsByFingerprint, type FindingRow } from '../../domain/findings/finding-rows.js';
import { findLeaks } from '../../domain/leaks/leak-list.js';
import { invalidInput } from '../../primitives/errors.js';
import { NO_PORT, normalizeHost } from '../../primitives/hosts.js';
import { LIMITS } from '../../primitives/limits.js';
import { AssetType, loadAssetAt } from '../assets/asset.js';
import { builder, type SchemaTypes } from '../builder.js';
import type { Context } from '../context.js';
import { FindingType } from '../findings/finding.js';
import { auditLeakRead } from '../leaks/audited-reads.js';
import { LeakType } from '../leaks/leak.js';
import { batchById, byKey, loader, loaderOf, oncePerField } from '../loaders.js';
import { refusalIn } from '../permissions.js';
import { loadTemplate, loadTemplateByKey, TemplateType } from '../templates/template.js';
import { loadVulnerabilityByCveId, VulnerabilityType } from '../vulnerabilities/vulnerability.js';

type Load<Input, Row> = (context: Context, input: Input, info: GraphQLResolveInfo) => Promise<Row | null>;

interface Key<Row> {
  /** As `@key` spells them. */
  fields: string;
  /** What a representation must hold, in words for an error. */
  wanted: string;
  /** Gives no promise for a representation that does not hold this key. */
  find(context: Context, representation: object, info: GraphQLResolveInfo): Promise<Row | null> | undefined;
}

function key<Shape extends z.ZodObject, Row>(
  shape: Shape,
  wanted: string,
  load: Load<z.output<Shape>, Row>,
): Key<Row> {
  return {
    fields: Object.keys(shape.shape).join(' '),
    wanted,
    find(context, representation, info) {
      const parsed = shape.safeParse(representation);
      return parsed.success ? load(context, parsed.data, info) : undefined;
    },
  };
}

function textKey<Row>(field: string, load: Load<string, Row>): Key<Row> {
  return key(z.object({ [field]: z.string() }), `\`${field}\` (a string)`, (context, values, info) =>
    load(context, values[field] as string, info),
  );
}

/** Of several keys in one representation, the first listed here decides. */
function defineEntity<Row>(type: ObjectRef<SchemaTypes, unknown, Row>, ...keys: Key<NoInfer<Row>>[]): void {
  builder.asEntity(type as ObjectRef<SchemaTypes, Row>, {
    key: keys.map(({ fields }) => builder.selection<object>(fields as never)),
    resolveReference(representation, context, info) {
      for (const each of keys) {
        const found = each.find(context, representation, info);
        if (found) return found;
      }
      const wanted = keys.map((each) => each.wanted).join(', or ');
      throw invalidInput(`A representation of ${type.name} needs ${wanted}.`, 'representations');
    },
  });
}

async function loadAssetByEndpoint(
  context: Context,
  endpoint: { host: string; port: number | null },
): Promise<ListedAsset | null> {
  const host = normalizeHost(endpoint.host);
  return host ? loadAssetAt(context, endpointKey({ host, port: endpoint.port ?? NO_PORT })) : null;
}

const loadByFingerprint = loader(
  byKey(findFindingsByFingerprint, ({ fingerprint }) => fingerprint.replaceAll('-', '')),
);

async function loadFindingByFingerprint(context: Context, text: string): Promise<FindingRow | null> {
  // The column is a UUID, and other text would fail the statement for the whole batch.
  return /^[0-9a-f]{32}$/i.test(text) ? loadByFingerprint(context, text.toLowerCase()) : null;
}

async function loadAuditedLeak(context: Context, id: string, info: GraphQLResolveInfo): Promise<Leak | null> {
  await builder.runAuthScopes(context, { permission: 'readLeaks' }, ({ failure }) => refusalIn(failure));
  // The ids are batched, so that the one entry names them all.
  const leaks = oncePerField(context, info, () =>
    batchById(async (ids) => {
      await auditLeakRead(context, { ids }, info);
      return findLeaks(context.actor.store, ids);
    }, LIMITS.representations),
  );
  return (await leaks.load(id)) ?? null;
}

defineEntity(
  AssetType,
  textKey('id', loaderOf(AssetType)),
  key(
    z.object({ host: z.string(), port: z.int().min(1).max(65_535).nullable() }),
    '`host` (a string) and `port` (an integer from 1 to 65535, or null for a DNS-only asset)',
    loadAssetByEndpoint,
  ),
);
defineEntity(
  FindingType,
  textKey('id', loaderOf(FindingType)),
  textKey('fingerprint', loadFindingByFingerprint),
);
defineEntity(
  TemplateType,
  textKey('id', loadTemplate),
  textKey('slug', (context, slug) => loadTemplateByKey(context, slug.toLowerCase())),
);
defineEntity(VulnerabilityType, textKey('id', loadVulnerabilityByCveId));
defineEntity(LeakType, textKey('id', loadAuditedLeak));
