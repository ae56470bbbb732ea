import type { Execution } from '../../db/generated/prisma/client.js';
import type { TeamSql, TeamStore } from '../../db/team-store.js';
import type { BatchContext } from '../imports/batch-context.js';
import type { Tally } from '../imports/counts.js';

/** The checks that one job may take on. */
export interface Slice {
  store: TeamStore;
  execution: Execution;
  checks: { subject: string; templateId?: string }[];
  signal: AbortSignal;
}

export interface CheckOutcome {
  /** A template matched, or an asset answered. */
  isMatch: boolean;
  /** Why it showed nothing either way. */
  problem?: string;
}

/** One kind of execution, made ready for one slice. */
export interface SliceWorker {
  hostOf(subject: string): string | undefined;
  /** Does the network's part of one check, and keeps what it learned for `save`. */
  check(check: Slice['checks'][number]): Promise<CheckOutcome>;
  save(tx: TeamSql, context: BatchContext): Promise<Partial<Tally>>;
}
