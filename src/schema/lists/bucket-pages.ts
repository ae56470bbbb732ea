import type { ObjectRef } from '@pothos/core';
import type { BucketPage } from '../../domain/lists/buckets.js';
import { formatCount, LIMITS } from '../../primitives/limits.js';
import { builder, type SchemaTypes } from '../builder.js';

export const FIRST_ARG = {
  required: true,
  defaultValue: LIMITS.defaultPageSize,
  description: `Buckets to return: at most ${formatCount(LIMITS.pageSize)}.`,
} as const;

export const OFFSET_ARG = { required: true, defaultValue: 0, description: 'Buckets to skip.' } as const;

export function bucketPageType<Bucket>(
  name: string,
  bucket: ObjectRef<SchemaTypes, Bucket>,
): ObjectRef<SchemaTypes, BucketPage<Bucket>> {
  const ref = builder.objectRef<BucketPage<Bucket>>(name);
  builder.objectType(ref, {
    description: 'One page of buckets, and how many there are.',
    fields: (t) => ({
      totalCount: t.int({
        description: 'Exactly how many buckets there are.',
        resolve: (page) => page.totalCount,
      }),
      nodes: t.field({
        type: [bucket],
        description: 'The buckets of this page.',
        resolve({ nodes }, _args, context) {
          context.spendRows(nodes.length);
          return nodes as never;
        },
      }),
    }),
  });
  return ref;
}
