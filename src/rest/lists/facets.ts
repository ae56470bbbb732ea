import { z } from 'zod';

export const Facet = z.object({
  buckets: z.record(z.string(), z.int()),
  missing: z.int(),
  other: z.int(),
  total: z.int(),
});

type FacetRow = Omit<z.output<typeof Facet>, 'buckets'> & {
  name: string;
  buckets: { value: string; count: number }[];
};

export function toFacets(facets: FacetRow[]): Record<string, z.output<typeof Facet>> {
  return Object.fromEntries(
    facets.map(({ name, buckets, ...counts }) => [
      name,
      { buckets: Object.fromEntries(buckets.map(({ value, count }) => [value, count])), ...counts },
    ]),
  );
}
