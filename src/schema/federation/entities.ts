// The entities and their keys. Only the key of a representation is read: every answer is a stored row.
import type { ObjectRef } from '@pothos/core';
import type { GraphQLResolveInfo } from 'graphql';
import { z } from 'zod';
import type { Leak } from '../../db/generated/prisma/client.js';
import { requirePermission } from '../../domain/access/actor.js';
import { invalidInput } from '../../primitives/errors.js';
import { AssetType, loadAssets } from '../assets/asset.js';
import { builder, type SchemaTypes } from '../builder.js';
import type { Context } from '../context.js';
import { FindingType, loadFindings } from '../findings/finding.js';
import { auditLeakRead } from '../leaks/audited-reads.js';
import { LeakType, loadLeaks } from '../leaks/leak.js';
import { placeOf } from '../lists/connections.js';
import { loadTemplates, TemplateType } from '../templates/template.js';
import { loadVulnerabilityByCveId, VulnerabilityType } from '../vulnerabilities/vulnerability.js';
import { loadAssetByEndpoint, loadFindingByFingerprint, loadTemplateBySlug } from './natural-keys.js';

type Load<Input, Row> = (
  context: Context,
  input: Input,
  info: GraphQLResolveInfo,
) => Promise<Row | undefined>;

interface Key<Row> {
  /** As `@key` spells them. */
  fields: string;
  /** What a representation must hold, in words for an error. */
  wanted: string;
  /** Gives no promise for a representation that does not hold this key. */
  find(
    context: Context,
    representation: object,
    info: GraphQLResolveInfo,
  ): Promise<Row | undefined> | undefined;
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
function defineEntity<Row>(type: ObjectRef<SchemaTypes, Row>, ...keys: Key<NoInfer<Row>>[]): void {
  builder.asEntity(type, {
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

async function loadAuditedLeak(
  context: Context,
  id: string,
  info: GraphQLResolveInfo,
): Promise<Leak | undefined> {
  requirePermission(context.actor, 'readLeaks');
  // Gathered first, so that the one entry names all of the ids.
  await context.batch(`${placeOf(info)} leak ids`, id, async (ids) => {
    await auditLeakRead(context, { ids }, info);
    return new Map<string, never>();
  });
  return loadLeaks(context, id);
}

defineEntity(
  AssetType,
  textKey('id', (context, id) => loadAssets(context, id)),
  key(
    z.object({ host: z.string(), port: z.int().min(1).max(65_535).nullable() }),
    '`host` (a string) and `port` (an integer from 1 to 65535, or null for a DNS-only asset)',
    loadAssetByEndpoint,
  ),
);
defineEntity(
  FindingType,
  textKey('id', (context, id) => loadFindings(context, id)),
  textKey('fingerprint', loadFindingByFingerprint),
);
defineEntity(
  TemplateType,
  textKey('id', (context, id) => loadTemplates(context, id)),
  textKey('slug', loadTemplateBySlug),
);
defineEntity(VulnerabilityType, textKey('id', loadVulnerabilityByCveId));
defineEntity(LeakType, textKey('id', loadAuditedLeak));
