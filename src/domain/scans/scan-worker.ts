import { sql, TEAM } from '../../db/sql.js';
import { runCheck } from '../../engine/run-check.js';
import type { MatchRecord } from '../../importers/findings/finding-record.js';
import { groupBy, indexBy } from '../../primitives/collections.js';
import { messageOf } from '../../primitives/errors.js';
import { parseLocation } from '../../primitives/hosts.js';
import { distinct } from '../../primitives/text.js';
import { toMatchRecord } from '../checks/engine-results.js';
import { IS_LIVE } from '../filters/finding-conditions.js';
import { fingerprintOf, isSameTarget } from '../findings/identity.js';
import { prepareMatch } from '../findings/merge-match.js';
import { recordMatches } from '../findings/record-matches.js';
import { sumOf } from '../imports/counts.js';
import { egressFor } from '../network/egress.js';
import { excluding, exclusionsOf } from './exclusions.js';
import { doubtOf, findingChecks, type KnownFinding } from './finding-checks.js';
import type { Plan } from './plans.js';
import type { Slice, SliceWorker } from './slice.js';

interface LoadedTemplate {
  id: string;
  key: string;
  slug: string;
  protocol: string;
  path: string | null;
  source: Buffer;
}

/** A template can be replaced while a scan runs, so the rule on upload-only keys is applied again here. */
function loadTemplates({ store, execution, checks }: Slice): Promise<LoadedTemplate[]> {
  return store.query<LoadedTemplate>(sql`
    SELECT id, key, slug, protocol, source, nullif(concat_ws('/', directory, filename), '') AS path FROM template
    WHERE (team_id = ${TEAM} OR team_id IS NULL) AND id = ANY(${distinct(checks.map(({ templateId }) => templateId))}::text[])
    AND NOT (is_from_upload_key AND ${execution.isScheduled})`);
}

const hostOf = (target: string): string | undefined => parseLocation(target)?.host;

/** Only an http template sees a target's scheme and path, and a dns template not even its port. */
function isSameSubject(protocol: string, first: string, second: string): boolean {
  if (protocol === 'http') return isSameTarget(first, second);
  return protocol === 'dns' || parseLocation(first)?.port === parseLocation(second)?.port;
}

/**
 * Runs templates against targets. Matches enter as an import's do. A live finding that its check no longer
 * matches is retested by itself, since only a retest weighs everything that could make that a false fix.
 */
export async function scanWorker(slice: Slice): Promise<SliceWorker> {
  const { store, execution, checks, signal } = slice;
  const scan = await store.prisma.scan.findFirst({
    where: { id: execution.scanId ?? '' },
    select: { plan: true },
  });
  const plan = (scan?.plan ?? {}) as Plan;
  const egress = excluding(await egressFor(store, plan.route), exclusionsOf(plan.excludedTargets));
  const loaded = await loadTemplates(slice);
  const templates = indexBy(loaded, ({ id }) => id);
  const known = await findingChecks(
    slice,
    sql`f.host = ANY(${distinct(checks.map(({ subject }) => hostOf(subject)))}::text[])
      AND lower(f.template_slug) = ANY(${loaded.map(({ key }) => key)}::text[]) AND ${IS_LIVE}`,
    plan,
  );
  const knownByCheck = groupBy(
    known.findings,
    ({ templateKey, target }) => `${templateKey} ${hostOf(target)}`,
  );
  const findingsOf = ({ key, protocol }: LoadedTemplate, target: string): KnownFinding[] =>
    (knownByCheck.get(`${key} ${hostOf(target)}`) ?? []).filter((finding) =>
      isSameSubject(protocol, finding.target, target),
    );
  const matches: MatchRecord[] = [];

  return {
    hostOf,
    async check({ subject: target, templateId = '' }) {
      const template = templates.get(templateId);
      if (!template)
        return { isMatch: false, problem: 'A template was deleted or replaced during the scan.' };
      const at = new Date();
      const allowIntrusive = plan.allowIntrusive ?? false;
      const result = await runCheck(
        { source: template.source.toString(), target, allowIntrusive, signal },
        egress,
      );
      let found: MatchRecord[];
      try {
        // As of the check's start, so that a fix made while it ran is not undone by it.
        found = result.hits.map((hit) => ({ ...toMatchRecord(hit, target, template), seenAt: at }));
      } catch (error) {
        return {
          isMatch: false,
          problem: `A match of ${template.slug} could not be recorded: ${messageOf(error)}`,
        };
      }
      matches.push(...found);

      const matched = new Set(found.map(fingerprintOf));
      const problems = [doubtOf(result)];
      for (const finding of findingsOf(template, target).filter(
        ({ fingerprint }) => !matched.has(fingerprint),
      )) {
        if (problems[0]) known.note(finding, result, at);
        else problems.push(doubtOf(await known.retest(finding)));
      }
      return { isMatch: found.length > 0, problem: problems.find(Boolean) };
    },
    async save(tx, context) {
      const tally = sumOf(
        await recordMatches(tx, matches.map(prepareMatch), context, 'SCAN'),
        await known.save(tx, context),
      );
      if (plan.route?.tunnelId) {
        // A later retest must look into the same network.
        await tx.query(sql`
          UPDATE finding SET tunnel_id = ${plan.route.tunnelId}
          WHERE team_id = ${TEAM} AND fingerprint = ANY(${matches.map(fingerprintOf)}::uuid[])`);
      }
      return tally;
    },
  };
}
