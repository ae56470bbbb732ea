// Who may not accept a risk, or call a finding a false positive, asks for it. Somebody who may decides.
import { type FindingRequest, Prisma, type RequestOutcome } from '../../db/generated/prisma/client.js';
import { linkToValue } from '../../db/links.js';
import { findByIds, rowFinder } from '../../db/model-rows.js';
import { sql, TEAM } from '../../db/sql.js';
import type { Optional } from '../../primitives/collections.js';
import { GlacisError, invalidInput, notFound } from '../../primitives/errors.js';
import { LIMITS } from '../../primitives/limits.js';
import { requireText } from '../../primitives/text.js';
import { isLive } from '../../primitives/vocabulary.js';
import { recordAudit } from '../access/record-audit.js';
import { transactional } from '../access/transaction.js';
import { findingsToChange } from '../filters/bulk-guard.js';
import { IS_WAITING } from '../filters/finding-conditions.js';
import { acceptFindings, requireFutureEnd, requireRightToAccept } from './acceptance.js';
import { optionalReason } from './edit-findings.js';
import { findFindings } from './finding-rows.js';
import { setStatusIn } from './triage.js';

export type RequestState = RequestOutcome | 'WAITING' | 'LAPSED';

export type RequestRow = Omit<FindingRequest, 'teamId' | 'outcome'> & { state: RequestState };

export const findRequests = findByIds(
  rowFinder<RequestRow, 'state'>('finding_request', Prisma.FindingRequestScalarFieldEnum, {
    omit: { teamId: true, outcome: true },
    computed: {
      state: sql`CASE WHEN ${IS_WAITING} THEN 'WAITING' ELSE coalesce(r.outcome::text, 'LAPSED') END`,
    },
  }),
);

/** Of the finding known as `parent`. */
export const LATEST_REQUEST_ID = linkToValue<'id', string | null>(
  { name: 'latestRequestId', by: { id: 'text' } },
  sql`(SELECT max(id) FROM finding_request WHERE team_id = ${TEAM} AND finding_id = parent.id)`,
);

type Wish = { reason: string } & ({ status: 'ACCEPTED_RISK'; until: Date } | { status: 'FALSE_POSITIVE' });

/** It takes the place of the finding's waiting request, if there is one. Returns its id. */
export const requestStatus = transactional(async (tx, findingId: string, wish: Wish): Promise<string> => {
  const reason = requireText(wish.reason, 'reason', LIMITS.reasonLength);
  const until = 'until' in wish ? requireFutureEnd(wish.until, tx.now) : null;
  const [finding] = await findFindings(tx, [findingId], { columns: ['status'] });
  if (!finding) throw notFound('finding');
  if (!isLive(finding.status) && finding.status !== 'ACCEPTED_RISK')
    throw new GlacisError(
      'CONFLICT',
      `The finding is closed already: its status is ${finding.status.toLowerCase()}.`,
      'id',
    );
  await tx.query(sql`
    UPDATE finding_request r SET outcome = 'REPLACED' WHERE r.team_id = ${TEAM} AND r.finding_id = ${findingId} AND ${IS_WAITING}`);
  const { id } = await tx.prisma.findingRequest.create({
    data: {
      teamId: tx.teamId,
      findingId,
      status: wish.status,
      until,
      reason,
      userId: tx.actor.userId,
      createdAt: tx.now,
    },
  });
  return id;
});

type Decision = { isApproved: boolean } & Optional<{ reason: string; until: Date }>;

export const decideRequest = transactional(async (tx, id: string, decision: Decision): Promise<void> => {
  const [request] = await findRequests(tx, [id]);
  if (!request) throw notFound('request');
  const { findingId, status, state, reason } = request;
  if (state !== 'WAITING')
    throw new GlacisError(
      'CONFLICT',
      `The request no longer waits: its state is ${state.toLowerCase()}.`,
      'id',
    );
  if (decision.until && !(decision.isApproved && request.until))
    throw invalidInput('until is only for approving an acceptance.', 'until');
  const decisionReason = optionalReason(decision);
  const filter = { ids: [findingId] };
  const finding = await findingsToChange(tx, filter);
  if (request.until) await requireRightToAccept(tx, finding);

  const outcome = decision.isApproved ? 'APPROVED' : 'DECLINED';
  await tx.prisma.findingRequest.updateMany({
    where: { id },
    data: { outcome, decisionReason, decidedById: tx.actor.userId, decidedAt: tx.now },
  });
  await recordAudit(tx, 'REQUEST_DECIDED', {
    requestId: id,
    findingId,
    status,
    outcome,
    reason: decisionReason,
  });
  if (!decision.isApproved) return;
  if (request.until) {
    const until = requireFutureEnd(decision.until ?? request.until, tx.now);
    await acceptFindings(tx, finding, { until, reason }, { filter, requestId: id });
  } else await setStatusIn(tx, filter, { status, reason });
});
