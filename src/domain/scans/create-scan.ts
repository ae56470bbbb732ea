import { sql, TEAM } from '../../db/sql.js';
import { maskUrlPassword } from '../../importers/mask-credentials.js';
import type { Optional } from '../../primitives/collections.js';
import { GlacisError, invalidInput, notFound } from '../../primitives/errors.js';
import { parseLocation } from '../../primitives/hosts.js';
import { newId } from '../../primitives/ids.js';
import { formatCount, LIMITS } from '../../primitives/limits.js';
import { distinct, excerpt, requireText } from '../../primitives/text.js';
import type { Actor } from '../access/actor.js';
import { chooseRoute } from '../retests/choose-route.js';
import { egressFor } from '../retests/egress.js';
import { SCAN } from '../runs/run-kinds.js';
import { startExecution } from './executions.js';
import { namedBy, targetsOf, templateIdsOf, type Plan, type Selection } from './plans.js';

export type ScanRequest = Selection &
  Optional<{ name: string; tunnelId: string; proxy: string; isDeferred: boolean }>;

const MOST_TEMPLATE_NAMES = 1000;
const MOST_ENUMERATIONS = 100;
/** Judging a name means resolving it. Later targets are judged when their turn comes, as assets are. */
const TARGETS_JUDGED_AT_ONCE = 100;

function cleanList(values: string[] | null | undefined, param: string, most: number): string[] {
  const cleaned = distinct((values ?? []).map((value) => requireText(value, param, LIMITS.reasonLength)));
  if (cleaned.length > most)
    throw invalidInput(`${param} is over the limit of ${formatCount(most)} values.`, param);
  return cleaned;
}

function requireTarget(target: string): string {
  if (maskUrlPassword(target) !== target) throw invalidInput('A target cannot hold a password.', 'targets');
  // It would pass for an address with a path, and only that one address would be scanned.
  if (/^[\d.]+\/\d+$/.test(target)) {
    throw invalidInput(
      `${excerpt(target)} is a range. To scan the known assets in it, filter them by IP.`,
      'targets',
    );
  }
  if (!parseLocation(target))
    throw invalidInput(`${excerpt(target)} is not a URL, host:port or host.`, 'targets');
  return target;
}

/** A misspelt name would otherwise only make the scan smaller, and nobody would notice. */
async function requireKnown({ store }: Actor, { templates, enumerationIds }: Plan): Promise<void> {
  const where = { id: { in: enumerationIds ?? [] } };
  const known =
    (await store.prisma.enumeration.count({ where })) + (await store.prisma.assetGroup.count({ where }));
  if (known < where.id.in.length) throw notFound('enumeration or group');
  const loaded = await store.prisma.template.findMany({
    where: { key: { in: templates?.map((name) => name.toLowerCase()) ?? [] } },
    select: { key: true },
  });
  const keys = new Set(loaded.map(({ key }) => key));
  for (const name of templates?.filter((each) => !keys.has(each.toLowerCase())) ?? []) {
    const [found] = await store.query(
      sql`SELECT 1 FROM template t WHERE (t.team_id = ${TEAM} OR t.team_id IS NULL) AND ${namedBy([name])} LIMIT 1`,
    );
    if (!found) throw invalidInput(`No template ${excerpt(maskUrlPassword(name))} is loaded.`, 'templates');
  }
}

async function requireInScope({ store }: Actor, { route, targets }: Plan): Promise<void> {
  const egress = await egressFor(store, route);
  const judged = (targets ?? []).slice(0, TARGETS_JUDGED_AT_ONCE);
  const refusal = (await Promise.all(judged.map((target) => egress.refusalOf(target)))).find(Boolean);
  if (refusal) throw new GlacisError('OUT_OF_SCOPE', refusal, 'targets');
}

/** Saves a scan and, unless it is deferred, starts it. Returns its id. */
export async function createScan(
  actor: Actor,
  { name, tunnelId, proxy, isDeferred, ...selection }: ScanRequest,
): Promise<string> {
  const [id, now] = [newId(), new Date()];
  const title = requireText(
    name?.trim() || `Scan of ${now.toISOString().slice(0, 16).replace('T', ' ')} UTC`,
    'name',
  );
  const plan: Plan = {
    ...selection,
    templates: cleanList(selection.templates, 'templates', MOST_TEMPLATE_NAMES),
    targets: cleanList(selection.targets, 'targets', LIMITS.filterValues).map(requireTarget),
    enumerationIds: cleanList(selection.enumerationIds, 'enumerationIds', MOST_ENUMERATIONS),
    cveId: selection.cveId?.trim().toUpperCase(),
    route: await chooseRoute(actor, { tunnelId, proxy }),
  };
  await requireKnown(actor, plan);
  await requireInScope(actor, plan);
  await actor.store.write(async (tx) => {
    await tx.query(sql`
      INSERT INTO scan (team_id, id, name, status, plan, created_at, updated_at, finished_at)
      VALUES (${TEAM}, ${id}, ${title}, 'FINISHED', ${JSON.stringify(plan)}, ${now}, ${now}, ${now})`);
    if (!isDeferred)
      return startExecution(tx, { kind: SCAN, id }, { userId: actor.userId, isScheduled: false });
    // A plan that could never run is refused now, not when its schedule first comes due.
    await templateIdsOf(tx, plan, false);
    await targetsOf(tx, plan);
  });
  return id;
}
