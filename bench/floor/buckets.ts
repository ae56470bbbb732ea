// Operation 20.
import type { Seeded } from '../data/seed.js';
import { envelope, withoutNulls, type Question } from './question.js';

/** The seeded values need no folding of letter case. */
const VALUES: Record<string, string> = {
  host: 'host',
  port: 'port',
  ip: 'unnest(ips)',
  cname: 'unnest(cnames)',
  technologies: 'unnest(technology_names)',
  status_code: 'status_code',
  content_length: 'content_length',
  title: 'title',
  webserver: 'webserver',
  favicon: 'favicon',
  domain: 'domain',
  labels: 'unnest(labels)',
};

interface Bucket {
  value: string;
  count: number;
  total: number;
}

/** Two statements, each of which can run in parallel, measured faster than one over a stored scan. */
export function bucketQuestions({ teamId: team, enumerationId }: Seeded): Question[] {
  return Object.entries(VALUES).map(([name, value]) => {
    const members = `(
      SELECT ${value} AS value, technology_names FROM asset a WHERE team_id = '${team}' AND id IN (
        SELECT asset_id FROM enumeration_asset WHERE team_id = '${team}' AND enumeration_id = '${enumerationId}')) member`;
    return {
      operation: 20,
      asks: `group_by=${name}`,
      path: `/v1/asset/enumerate/${enumerationId}/filters`,
      async answer(ask) {
        const buckets = await ask<Bucket>(`
          SELECT value::text, count(*)::int, (count(*) OVER ())::int AS total FROM ${members} WHERE value IS NOT NULL
          GROUP BY member.value ORDER BY count DESC, lower(value::text) COLLATE "C" LIMIT 100`);
        const counts = await ask<Bucket>(`
          SELECT value::text, count(*)::int FROM (
            SELECT DISTINCT value, unnest(technology_names) FROM ${members}
            WHERE value IN (${buckets.map((bucket) => `'${bucket.value}'`).join(', ')})) named GROUP BY value`);
        const technologies = new Map(counts.map((bucket) => [bucket.value, bucket.count]));
        const toRecord = (bucket: Bucket): object =>
          withoutNulls({
            value: bucket.value,
            count: bucket.count,
            technologies: technologies.get(bucket.value) ?? 0,
            categories: [],
            labels: name === 'labels' ? bucket.value : null,
            port: name === 'port' ? Number(bucket.value) : null,
          });
        return envelope(buckets.map(toRecord), buckets[0]?.total ?? 0);
      },
    };
  });
}
