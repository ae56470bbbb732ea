import { indexBy } from '../../primitives/collections.js';
import { formatEndpoint } from '../../primitives/hosts.js';
import type { DatedSighting } from '../assets/asset-state.js';
import { recordSightings } from '../assets/record-sightings.js';
import { undoRetirements } from '../findings/retirement.js';
import { countOutcomes, sumCounts } from '../imports/counts.js';
import { runOf } from '../imports/runs.js';
import { probeAsset } from './probe.js';
import type { Slice, SliceWorker } from './slice.js';

/** Probes an enumeration's assets again. One that does not answer stays as it was last seen. */
export async function refreshWorker({
  store,
  execution,
  checks,
  egresses,
  signal,
}: Slice): Promise<SliceWorker> {
  const { prisma } = store;
  const enumeration = await prisma.enumeration.findFirst({ where: { id: runOf(execution).id } });
  const rows = await prisma.asset.findMany({
    where: { id: { in: checks.map(({ subject }) => subject) } },
    select: { id: true, host: true, port: true, scheme: true, type: true, tls: true },
  });
  const assets = indexBy(rows, ({ id }) => id);
  const tunnelled = await prisma.finding.groupBy({
    by: ['host', 'port', 'tunnelId'],
    where: { host: { in: rows.map(({ host }) => host) }, tunnelId: { not: null } },
  });
  const tunnelsOfFindings = indexBy(tunnelled, formatEndpoint);
  const sightings = new Map<string, DatedSighting>();
  return {
    hostOf: (id) => assets.get(id)?.host,
    async check({ subject }) {
      const asset = assets.get(subject);
      if (!asset) return { isMatch: false };
      const at = new Date();
      const tunnelId = enumeration?.tunnelId ?? tunnelsOfFindings.get(formatEndpoint(asset))?.tunnelId;
      const { facts, problem } = await probeAsset(asset, () => egresses({ tunnelId }), signal);
      if (!facts) return { isMatch: false, problem };
      const type = facts.statusCode ? 'HTTP' : asset.type;
      sightings.set(subject, {
        host: asset.host,
        port: asset.port || undefined,
        tool: 'glacis',
        type,
        facts,
        at,
        isDated: true,
      });
      return { isMatch: true };
    },
    async save(tx, { receiptId }) {
      // An asset that was deleted while it was being probed must not come back.
      const present = await tx.prisma.asset.findMany({
        where: { id: { in: [...sightings.keys()] } },
        select: { id: true },
      });
      const folds = await recordSightings(
        tx,
        present.flatMap(({ id }) => sightings.get(id) ?? []),
      );
      return sumCounts(
        countOutcomes(folds.flatMap(({ outcomes }) => [...outcomes.values()])),
        await undoRetirements(tx, folds, receiptId),
      );
    },
  };
}
