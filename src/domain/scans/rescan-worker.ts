import { indexBy } from '../../primitives/collections.js';
import { doubtOf, findingChecks } from './finding-checks.js';
import type { Slice, SliceWorker } from './slice.js';

/** Runs an imported scan again, by retesting its findings. */
export async function rescanWorker(slice: Slice): Promise<SliceWorker> {
  const known = await findingChecks(slice, { id: { in: slice.checks.map(({ subject }) => subject) } });
  const findings = indexBy(known.findings, ({ id }) => id);
  return {
    hostOf: (id) => findings.get(id)?.host,
    async check({ subject }) {
      const finding = findings.get(subject);
      if (!finding) return { isMatch: false };
      const result = await known.retest(finding);
      return { isMatch: result.verdict === 'STILL_PRESENT', problem: doubtOf(result) };
    },
    save: (tx, ref) => known.save(tx, ref),
  };
}
