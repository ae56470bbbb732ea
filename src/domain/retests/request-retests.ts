import { buffer } from 'node:stream/consumers';
import { selectList } from '../../db/bulk-rows.js';
import type { Finding } from '../../db/generated/prisma/client.js';
import { chooseRows, PART_SIZE } from '../../db/in-parts.js';
import { prepared, sql, TEAM } from '../../db/sql.js';
import type { TeamDb } from '../../db/team-store.js';
import { maskUrlPassword } from '../../importers/mask-credentials.js';
import { maskUrls } from '../../importers/mask-parameters.js';
import { readTemplateInTurn } from '../../importers/templates/read-template.js';
import type { Optional } from '../../primitives/collections.js';
import { GlacisError, invalidInput, notFound } from '../../primitives/errors.js';
import { parseLocation } from '../../primitives/hosts.js';
import { formatBytes, formatCount, LIMITS } from '../../primitives/limits.js';
import { excerpt } from '../../primitives/text.js';
import { type Actor, requirePermission } from '../access/actor.js';
import { type Tx, write } from '../access/transaction.js';
import { lookUpTemplate, sourcesOfDefinitions, type TemplateSource } from '../checks/template-sources.js';
import { findingsToChange } from '../filters/bulk-guard.js';
import type { FindingFilter } from '../filters/linked-filters.js';
import { rememberTunnel } from '../findings/finding-writer.js';
import { isSameTarget } from '../findings/identity.js';
import { standingScan } from '../findings/record-own-checks.js';
import { chooseRoute, type RetestOptions } from '../network/choose-route.js';
import { loadEgresses, type Route } from '../network/egress.js';
import { requireUnpaused } from '../network/pause.js';
import { type PlannedRetest, queueRetests, type RetestLane } from './queue-retests.js';

export type RetestRequest = Optional<{
  findingId: string;
  target: string;
  source: AsyncIterable<Uint8Array>;
  template: string;
}>;

async function planForFindings(
  db: TeamDb,
  ids: string[],
  route: Route | undefined,
  allowsIntrusive: boolean,
): Promise<PlannedRetest[]> {
  const findings = await db.query<Pick<Finding, 'id' | 'target' | 'definitionId' | 'tunnelId'>>(
    prepared(sql`
    SELECT ${selectList('f', ['id', 'target', 'definitionId', 'tunnelId'])} FROM finding f
    WHERE f.team_id = ${TEAM} AND f.id = ANY(${ids}::text[])`),
  );
  const templates = await sourcesOfDefinitions(
    db,
    findings.map(({ definitionId }) => definitionId),
  );
  return findings.flatMap(({ id, target, definitionId, tunnelId }) => {
    const template = templates.get(definitionId);
    return template
      ? [{ ...(route ?? { tunnelId }), findingId: id, isDecisive: true, target, template, allowsIntrusive }]
      : [];
  });
}

async function queue(
  tx: Tx,
  plans: PlannedRetest[],
  route: Route | undefined,
  lane: RetestLane,
): Promise<string[]> {
  const ownIds = plans.flatMap(({ isDecisive, findingId }) => (isDecisive && findingId) || []);
  if (route && !route.proxyUrl) await rememberTunnel(tx, { id: { in: ownIds } }, route.tunnelId ?? null);
  if (ownIds.length < plans.length) await standingScan(tx);
  return queueRetests(tx, plans, lane);
}

/** What is out of scope or unsupported is not refused here, but ends with that verdict. Returns the retests' ids. */
export async function retestFindings(
  actor: Actor,
  filter: FindingFilter,
  options: RetestOptions,
): Promise<string[]> {
  const route = await chooseRoute(actor, options);
  const queued = await write(actor, async (tx) => {
    const { count, parts } = await chooseRows(tx, 'finding', 'f', await findingsToChange(tx, filter));
    if (count > LIMITS.retestsAtOnce) {
      throw new GlacisError(
        'TOO_LARGE',
        `The filter selects over the limit of ${formatCount(LIMITS.retestsAtOnce)} findings.`,
        'filter',
      );
    }
    await requireUnpaused(tx);
    const retestIds: string[] = [];
    for await (const ids of parts) {
      const plans = await planForFindings(tx, ids, route, options.allowIntrusive ?? false);
      retestIds.push(...(await queue(tx, plans, route, 'bulk-retest')));
    }
    return retestIds;
  });
  if (queued.length >= PART_SIZE) await actor.store.expectRows('retest', queued.length);
  return queued;
}

async function givenTemplate(
  { store }: Actor,
  request: RetestRequest,
  own: TemplateSource | undefined,
): Promise<TemplateSource | undefined> {
  if (request.source) {
    const source = await buffer(request.source);
    if (source.length > LIMITS.templateBytes)
      throw new GlacisError(
        'TOO_LARGE',
        `A template is limited to ${formatBytes(LIMITS.templateBytes)}.`,
        'source',
      );
    const reading = await readTemplateInTurn(source, store.teamId);
    if (reading.kind === 'TEMPLATE') return { slug: reading.content.slug, source, isFromUploadKey: false };
    throw new GlacisError(
      'INVALID_TEMPLATE',
      `The template is not valid. Line ${reading.line}: ${reading.reason}.`,
      'source',
    );
  }
  const reference = request.template?.trim();
  if (!reference) return undefined;
  if ([own?.slug, own?.path, own?.url].some((name) => name?.toLowerCase() === reference.toLowerCase()))
    return own;
  const found = await lookUpTemplate(store, reference);
  if (found) return found;
  throw new GlacisError(
    'INVALID_TEMPLATE',
    `No template ${excerpt(maskUrls(reference))} is loaded, and Glacis fetches none. Upload it, or send its source.`,
    'template',
  );
}

/** Where the finding's source is known, it must be that very source: an edited template proves nothing about it. */
function isOwnTemplate(given: TemplateSource, own: TemplateSource): boolean {
  return own.source && given.source
    ? own.source.equals(given.source)
    : own.slug.toLowerCase() === given.slug.toLowerCase();
}

/** Retests a finding, or any template and target, taking from the finding what is not given. Returns the retest's id. */
export async function requestRetest(
  actor: Actor,
  request: RetestRequest,
  options: RetestOptions,
): Promise<string> {
  const route = await chooseRoute(actor, options);
  const allowsIntrusive = options.allowIntrusive ?? false;
  const { findingId } = request;
  // A check is made of the team's templates, scope and tunnels, which a confined member cannot read.
  const store = actor.store.confinedTo(null);
  if (request.target || request.source || request.template) requirePermission(actor, 'triage');
  if (
    actor.ownerIds &&
    findingId &&
    (await actor.store.prisma.finding.count({ where: { id: findingId } })) === 0
  )
    throw notFound('finding');
  const [[own], egresses] = await Promise.all([
    typeof findingId === 'string' ? planForFindings(store, [findingId], route, allowsIntrusive) : [],
    loadEgresses(store),
  ]);
  if (typeof findingId === 'string' && !own) throw notFound('finding');

  const target = request.target?.trim() || own?.target;
  if (!target || !parseLocation(target))
    throw invalidInput('Give a target: a URL, host:port or host.', 'target');
  if (request.target && maskUrlPassword(target) !== target)
    throw invalidInput('A target cannot hold a password.', 'target');
  const template = (await givenTemplate(actor, request, own?.template)) ?? own?.template;
  if (!template) throw invalidInput("Give a template: its source, or a loaded one's id.", 'template');

  const isDecisive =
    own !== undefined &&
    isSameTarget(maskUrls(target), maskUrls(own.target)) &&
    isOwnTemplate(template, own.template);
  const plan: PlannedRetest = { ...route, ...own, target, template, isDecisive, allowsIntrusive };
  const refusal = await egresses(plan).refusalOf(target);
  if (refusal) throw new GlacisError('OUT_OF_SCOPE', refusal);
  const [id] = await write(actor, async (tx) => {
    const [findingCount] = await Promise.all([
      own && tx.prisma.finding.count({ where: { id: own.findingId } }),
      requireUnpaused(tx),
    ]);
    return findingCount === 0 ? [] : queue(tx, [plan], route, 'retest');
  });
  if (!id) throw notFound('finding');
  return id;
}
