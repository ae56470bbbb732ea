// What a change of findings asks of verification. The jobs themselves look at the policy.
import { enqueue } from '../../db/jobs.js';
import { type Endpoint, formatEndpoint, parseLocation } from '../../primitives/hosts.js';
import { distinct } from '../../primitives/text.js';
import type { Tx } from '../access/transaction.js';

/** Behind all that a person has asked for. */
export const UNATTENDED_PRIORITY = 2;

/** Has the findings retested whose `verifyAt` has come. */
export function requestVerification(tx: Tx): Promise<void> {
  return enqueue(tx, 'verify', [tx.teamId], { isUnique: true });
}

export function requestBaselines(tx: Tx, sites: readonly Endpoint[]): Promise<void> {
  const ids = distinct(sites.map(formatEndpoint)).map((site) => `${tx.teamId} ${site}`);
  return enqueue(tx, 'baseline', ids, { isUnique: true, priority: UNATTENDED_PRIORITY });
}

/** A job's id names its team, since it is unique across teams. */
export function siteOfBaselineJob(id: string): Endpoint | undefined {
  return parseLocation(id.slice(id.indexOf(' ') + 1));
}
