import { hash } from 'node:crypto';
import { insertRows, selectList, updateRows } from '../../db/bulk-rows.js';
import { sql, TEAM } from '../../db/sql.js';
import { LEAK_DETAILS, type LeakRecord } from '../../importers/leaks/leak-record.js';
import { indexBy } from '../../primitives/collections.js';
import { asUuid, digestOf, newId } from '../../primitives/ids.js';
import type { Tx } from '../access/transaction.js';
import type { Outcome } from '../imports/counts.js';

type Details = Pick<LeakRecord, (typeof LEAK_DETAILS)[number] | 'hasPassword'>;
type Known = Details & { id: string; fingerprint: string };
type Incoming = LeakRecord & Known & { deviceKey?: string };

const DETAILS = [...LEAK_DETAILS, 'hasPassword' as const];

/**
 * A later exposure of a fixed login must arrive unfixed, so the date is part of a leak's identity. Without a
 * date, only its source tells one breach from another. This is stored, so a change here needs a migration.
 */
function fingerprintOf(
  { username, url, loggedAt, source }: LeakRecord,
  deviceKey: string | undefined,
): string {
  const digest = digestOf(username, url, deviceKey, loggedAt);
  if (loggedAt || !source) return digest;
  return asUuid(hash('sha256', digest + source.replaceAll(/[A-Z]/g, (letter) => letter.toLowerCase())));
}

function identified(record: LeakRecord): Incoming {
  const deviceKey = (record.hardwareId ?? record.hostname ?? record.deviceIp)?.toLowerCase();
  return { ...record, id: newId(), deviceKey, fingerprint: fingerprintOf(record, deviceKey) };
}

/** Only gaps are filled, so that importing two files in turn changes nothing the second time. */
function fillGaps(known: Details, record: Details): boolean {
  const gaps = DETAILS.filter((detail) => !known[detail] && record[detail]);
  Object.assign(known, Object.fromEntries(gaps.map((detail) => [detail, record[detail]])));
  return gaps.length > 0;
}

/** A file's status counts only for a new leak: after that, the status is the team's to set. */
export async function storeLeaks(tx: Tx, records: LeakRecord[]): Promise<Outcome[]> {
  const { now } = tx;
  const incoming = records.map(identified);
  const stored = await tx.query<Known>(sql`
    SELECT ${selectList('l', ['id', 'fingerprint', ...DETAILS])} FROM leak l
    WHERE l.team_id = ${TEAM} AND l.fingerprint = ANY(${incoming.map(({ fingerprint }) => fingerprint)}::uuid[])`);
  const known = indexBy(stored, ({ fingerprint }) => fingerprint);
  const created: Incoming[] = [];
  const filled = new Set<Known>();
  const outcomes = incoming.map((leak): Outcome => {
    const earlier = known.get(leak.fingerprint);
    if (!earlier) {
      known.set(leak.fingerprint, leak);
      created.push(leak);
      return 'created';
    }
    if (!fillGaps(earlier, leak)) return 'unchanged';
    filled.add(earlier);
    return 'updated';
  });
  await insertRows(
    tx,
    'Leak',
    created.map((leak) => ({
      ...leak,
      status: leak.isFixed ? ('FIXED' as const) : ('UNFIXED' as const),
      fixedAt: leak.isFixed ? now : null,
      createdAt: now,
      updatedAt: now,
    })),
  );
  const updated = stored.filter((leak) => filled.has(leak)).map((leak) => ({ ...leak, updatedAt: now }));
  await updateRows(tx, 'Leak', updated, [...DETAILS, 'updatedAt']);
  return outcomes;
}
