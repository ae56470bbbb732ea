// Checking known findings as a retest would: with their own template, their own tunnel and all of its doubts.
import { sql, TEAM, type Sql } from '../../db/sql.js';
import type { TeamSql } from '../../db/team-store.js';
import type { CheckResult } from '../../engine/check-types.js';
import type { Egress } from '../../engine/egress.js';
import { runCheck } from '../../engine/run-check.js';
import { GlacisError } from '../../primitives/errors.js';
import { excerpt, storableText } from '../../primitives/text.js';
import { retestedFinding, toEvidence } from '../checks/engine-results.js';
import { sourcesOfDefinitions } from '../checks/template-sources.js';
import { applyVerdicts } from '../findings/apply-verdict.js';
import type { BatchContext } from '../imports/batch-context.js';
import type { Tally } from '../imports/counts.js';
import { egressFor } from '../network/egress.js';
import type { Plan } from './plans.js';
import type { Slice } from './slice.js';

export interface KnownFinding {
  id: string;
  fingerprint: string;
  templateKey: string;
  host: string;
  target: string;
  definitionId: string;
  tunnelId: string | null;
}

export interface FindingChecks {
  findings: KnownFinding[];
  retest(finding: KnownFinding): Promise<CheckResult>;
  /** Notes a result that was had another way. */
  note(finding: KnownFinding, result: CheckResult, at: Date): void;
  save(tx: TeamSql, context: BatchContext): Promise<Partial<Tally>>;
}

function unsent(verdict: CheckResult['verdict'], reason: string): CheckResult {
  return { verdict, reason, hits: [], requestCount: 0 };
}

async function fixedAmong(tx: TeamSql, ids: string[]): Promise<Set<string>> {
  const rows = await tx.query<{ id: string }>(
    sql`SELECT id FROM finding WHERE team_id = ${TEAM} AND id = ANY(${ids}::text[]) AND status = 'FIXED'`,
  );
  return new Set(rows.map(({ id }) => id));
}

/** For the findings `f` that meet a condition. */
export async function findingChecks(
  { store, execution, signal }: Slice,
  condition: Sql,
  plan: Plan = {},
): Promise<FindingChecks> {
  const findings = await store.query<KnownFinding>(sql`
    SELECT f.id, f.fingerprint, lower(f.template_slug) AS "templateKey", f.host, f.target, f.definition_id AS "definitionId",
      f.tunnel_id AS "tunnelId" FROM finding f WHERE f.team_id = ${TEAM} AND ${condition}`);
  const templates = await sourcesOfDefinitions(
    store,
    findings.map(({ definitionId }) => definitionId),
  );
  const egresses = new Map<string | null, Promise<Egress>>();
  const results: { id: string; result: CheckResult; at: Date }[] = [];

  async function check({
    id,
    target,
    definitionId,
    templateKey,
    tunnelId,
  }: KnownFinding): Promise<CheckResult> {
    const source = templates.get(definitionId)?.source?.toString();
    if (!source)
      return unsent(
        'UNSUPPORTED',
        `No template ${excerpt(templateKey)} is loaded, and the scanner did not include it.`,
      );
    // By the scan's route, the same private address could be another machine.
    const egress = egresses.get(tunnelId) ?? egressFor(store, tunnelId ? { tunnelId } : plan.route);
    egresses.set(tunnelId, egress);
    try {
      const [way, finding] = await Promise.all([egress, retestedFinding(store, id)]);
      return await runCheck(
        { source, target, finding, allowIntrusive: plan.allowIntrusive ?? false, signal },
        way,
      );
    } catch (error) {
      if (!(error instanceof GlacisError)) throw error;
      return unsent('INCONCLUSIVE', error.message);
    }
  }

  return {
    findings,
    note: ({ id }, result, at) => results.push({ id, result, at }),
    async retest(finding) {
      if (execution.isScheduled && templates.get(finding.definitionId)?.isFromUploadKey) {
        return unsent(
          'UNSUPPORTED',
          `The template ${excerpt(finding.templateKey)} came with an upload-only key, so it never runs on a schedule.`,
        );
      }
      // As of its start: whatever is imported or decided while it runs is newer.
      const at = new Date();
      const result = await check(finding);
      results.push({ id: finding.id, result, at });
      return result;
    },
    async save(tx, { userId, receiptId }) {
      if (results.length === 0) return {};
      const ids = results.map(({ id }) => id);
      const before = await fixedAmong(tx, ids);
      const checks = results.map(({ id, result: { verdict, reason, hits }, at }) => ({
        findingId: id,
        // Not the scan's id: a match in its next execution is a regression, not this attempt taking a fix back.
        scanId: execution.id,
        verdict,
        reason: reason === undefined ? null : storableText(reason),
        at,
        evidence: verdict === 'STILL_PRESENT' && hits[0] ? toEvidence(hits[0]) : undefined,
      }));
      await applyVerdicts(tx, checks, 'SCAN', { userId, receiptId });
      const after = await fixedAmong(tx, ids);
      return {
        updated: results.length,
        fixed: [...after].filter((id) => !before.has(id)).length,
        reopened: [...before].filter((id) => !after.has(id)).length,
      };
    },
  };
}

export function doubtOf({ verdict, reason }: CheckResult): string | undefined {
  return verdict === 'INCONCLUSIVE' || verdict === 'UNSUPPORTED' ? reason : undefined;
}
