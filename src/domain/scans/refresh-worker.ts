import { sql, TEAM } from '../../db/sql.js';
import { indexBy } from '../../primitives/collections.js';
import { GlacisError } from '../../primitives/errors.js';
import type { DatedSighting } from '../assets/merge-sighting.js';
import { recordSightings } from '../assets/record-sightings.js';
import { findingsOfAsset } from '../filters/linked-filters.js';
import { tallyOf } from '../imports/counts.js';
import { egressFor } from '../network/egress.js';
import { probeAsset, type ProbedAsset } from './probe.js';
import type { Slice, SliceWorker } from './slice.js';

/** Probes an enumeration's assets again. One that does not answer stays as it was last seen. */
export async function refreshWorker({ store, execution, checks, signal }: Slice): Promise<SliceWorker> {
  // Without a tunnel of the enumeration's, an asset takes the one that its findings remember.
  const rows = await store.query<ProbedAsset & { id: string; tunnelId: string | null }>(sql`
    SELECT id, host, nullif(port, 0) AS port, scheme, type, tls IS NOT NULL AS "hasCertificate", coalesce(
      (SELECT tunnel_id FROM enumeration WHERE team_id = ${TEAM} AND id = ${execution.enumerationId}),
      (SELECT max(f.tunnel_id) ${findingsOfAsset(sql`TRUE`)})) AS "tunnelId"
    FROM asset a WHERE team_id = ${TEAM} AND id = ANY(${checks.map(({ subject }) => subject)}::text[])`);
  const assets = indexBy(rows, ({ id }) => id);
  const sightings = new Map<string, DatedSighting>();
  return {
    hostOf: (id) => assets.get(id)?.host,
    async check({ subject }) {
      const asset = assets.get(subject);
      if (!asset) return { isMatch: false };
      const at = new Date();
      const { facts, problem } = await egressFor(store, asset).then(
        (egress) => probeAsset(asset, egress, signal),
        (error: unknown) => {
          if (!(error instanceof GlacisError)) throw error;
          return { facts: undefined, problem: error.message };
        },
      );
      if (!facts) return { isMatch: false, problem };
      const type = facts.statusCode ? 'HTTP' : asset.type;
      sightings.set(subject, {
        host: asset.host,
        port: asset.port ?? undefined,
        tool: 'glacis',
        type,
        facts,
        at,
        isDated: true,
      });
      return { isMatch: true };
    },
    async save(tx, { now }) {
      // An asset that was deleted while it was being probed must not come back.
      const present = await tx.query<{ id: string }>(
        sql`SELECT id FROM asset WHERE team_id = ${TEAM} AND id = ANY(${[...sightings.keys()]}::text[])`,
      );
      const folds = await recordSightings(
        tx,
        present.flatMap(({ id }) => sightings.get(id) ?? []),
        now,
      );
      return tallyOf(folds.flatMap(({ outcomes }) => [...outcomes.values()]));
    },
  };
}
