// Lists by owner and deadline, which only GraphQL offers.
import { OWNERS } from '../data/estate.js';
import { itemAt } from '../data/random.js';
import type { Seeded } from '../data/seed.js';
import { type Ask, countBy, pageRows } from './question.js';

export interface OwnedList {
  name: string;
  /** Of `findings`. */
  args: string;
  /** It is asked by the member who is confined to the largest owner. */
  isConfined?: boolean;
  where: string[];
  order?: string;
}

const [LARGE, SMALL] = [itemAt(OWNERS, 0), itemAt(OWNERS, 12)];
const LIVE = `f.status IN ('OPEN', 'TRIAGED', 'FIX_IN_PROGRESS')`;
const DUE_AT = `coalesce(f.due_at, 'infinity')`;
const OWNER_TALLY = `(SELECT team_id, nullif(owner_id, '') AS owner_id, severity, status, count FROM owner_tally)`;
const TODAY = `date_bin('1 day', now(), 'epoch')`;
/** Whole days come from the tally, and today's findings are read. */
const DEADLINE_TALLY = `(
  SELECT team_id, nullif(owner_id, '') AS owner_id, day AS due_at, count FROM day_tally WHERE clock = 'due_at' AND day < ${TODAY}
  UNION ALL SELECT team_id, owner_id, due_at, 1 FROM finding f WHERE ${DUE_AT} >= ${TODAY} AND ${DUE_AT} <= now())`;
const BY_DEADLINE = { order: `${DUE_AT}, f.id`, orderBy: 'orderBy: [{field: DUE_AT}]' };

export function ownedLists({ teamId }: Seeded): OwnedList[] {
  const of = (name: string): string =>
    `f.owner_id = (SELECT id FROM asset_owner WHERE team_id = '${teamId}' AND name = '${name}')`;
  const overdue = `${DUE_AT} <= now()`;
  const { order, orderBy } = BY_DEADLINE;
  return [
    { name: 'Overdue', args: 'filter: {isOverdue: true}', where: [overdue] },
    { name: 'Live, by deadline', args: `filter: {isLive: true}, ${orderBy}`, where: [LIVE], order },
    { name: 'Of the largest owner', args: `filter: {owners: ["${LARGE}"]}`, where: [of(LARGE)] },
    { name: 'Of a small owner', args: `filter: {owners: ["${SMALL}"]}`, where: [of(SMALL)] },
    {
      name: 'Its overdue ones, by deadline',
      args: `filter: {owners: ["${SMALL}"], isOverdue: true}, ${orderBy}`,
      where: [of(SMALL), overdue],
      order,
    },
    {
      name: 'Live and unowned',
      args: 'filter: {isLive: true, isUnowned: true}',
      where: [LIVE, 'f.owner_id IS NULL'],
    },
    { name: 'Confined: live', args: 'filter: {isLive: true}', isConfined: true, where: [of(LARGE), LIVE] },
    {
      name: 'Confined: critical',
      args: 'filter: {severities: [CRITICAL]}',
      isConfined: true,
      where: [of(LARGE), `f.severity = 'CRITICAL'`],
    },
    {
      name: 'Confined: overdue, by deadline',
      args: `filter: {isOverdue: true}, ${orderBy}`,
      isConfined: true,
      where: [of(LARGE), overdue],
      order,
    },
  ];
}

export const ownedQuery = ({ args }: OwnedList): string =>
  `{ findings(${args}) { totalCount nodes { id name host severity status dueAt } } }`;

export async function answerOwned(
  ask: Ask,
  { teamId }: Seeded,
  { where, order = 'f.first_seen_at DESC, f.id DESC' }: OwnedList,
): Promise<object> {
  const condition = [`f.team_id = '${teamId}'`, ...where].join(' AND ');
  const selected = `FROM finding f WHERE ${condition}`;
  const tally = condition.includes('due_at') ? DEADLINE_TALLY : OWNER_TALLY;
  const [totalCount, nodes] = await Promise.all([
    countBy(ask, `SELECT coalesce(sum(count), 0) AS count FROM ${tally} f WHERE ${condition}`),
    ask(`SELECT f.id, f.name, f.host, f.severity, f.status, f.due_at AS "dueAt"
      FROM ${pageRows('finding', 'f', teamId, `SELECT f.id ${selected} ORDER BY ${order}`)} ORDER BY place`),
  ]);
  return { data: { findings: { totalCount, nodes } } };
}
