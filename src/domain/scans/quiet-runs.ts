import type { Database } from '../../db/database.js';
import { distinct } from '../../primitives/text.js';
import { HOUR_MS } from '../../primitives/time.js';
import { systemActor } from '../access/actor.js';
import { write } from '../access/transaction.js';
import { ASSET_SERIES } from '../assets/missing-assets.js';
import { FINDING_SERIES } from '../findings/missing-findings.js';
import { runsOf } from '../imports/runs.js';
import { endWaitingRuns } from '../imports/series.js';

/** A scanner that uploads in chunks never says that it is done, so its run ends after a quiet hour. */
export async function endQuietRuns(database: Database, now: Date): Promise<void> {
  const where = { seriesState: 'CHUNK', updatedAt: { lt: new Date(now.getTime() - HOUR_MS) } } as const;
  for (const rules of [FINDING_SERIES, ASSET_SERIES]) {
    const runs = await runsOf(database.prisma, rules.kind).findMany({
      where: { ...where, series: { not: null } },
      select: { teamId: true },
    });
    for (const teamId of distinct(runs.map((run) => run.teamId)))
      await write(systemActor(database.storeOf(teamId)), (tx) => endWaitingRuns(tx, rules, where));
  }
}
