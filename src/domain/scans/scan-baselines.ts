import type { Baseline } from '../../engine/check-types.js';
import type { Egress } from '../../engine/egress.js';
import { takeBaseline } from '../../engine/judge/baseline.js';
import type { MatchRecord } from '../../importers/findings/finding-record.js';
import { indexBy } from '../../primitives/collections.js';
import { formatEndpoint } from '../../primitives/hosts.js';
import type { Tx } from '../access/transaction.js';
import { type FindingBaseline, storeBaselines } from '../checks/baselines.js';
import type { PreparedMatch } from '../findings/merge-match.js';

interface ScanBaselines {
  /** Looks at the site of a match, once for each site. */
  take: (match: MatchRecord) => Promise<unknown>;
  /** For matches that have been recorded. */
  save(tx: Tx, matches: PreparedMatch[]): Promise<void>;
}

function siteOf({ host, port, asset: { scheme } }: Omit<MatchRecord, 'evidence'>): string {
  return `${scheme}://${formatEndpoint({ host, port })}`;
}

/** A later run of the scan needs these to tell a fix from a page that hides the site. */
export function scanBaselines(egress: Egress, signal: AbortSignal): ScanBaselines {
  const pages = new Map<string, Promise<Baseline | undefined>>();
  return {
    take(match) {
      const site = siteOf(match);
      const page = pages.get(site) ?? takeBaseline(site, egress, signal).catch(() => undefined);
      pages.set(site, page);
      return page;
    },
    async save(tx, matches) {
      const byKey = indexBy(matches, ({ matchKey }) => matchKey);
      const findings = await tx.prisma.finding.findMany({
        where: { matchKey: { in: [...byKey.keys()] } },
        select: { id: true, matchKey: true, lastSeenAt: true },
      });
      const baselines: FindingBaseline[] = [];
      for (const { id, matchKey, lastSeenAt } of findings) {
        const match = byKey.get(matchKey);
        const page = match && (await pages.get(siteOf(match.record)));
        if (page) baselines.push({ findingId: id, page, seenAt: lastSeenAt });
      }
      await storeBaselines(tx, baselines);
    },
  };
}
