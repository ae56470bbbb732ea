// A finding's owner and deadline follow from the rest of it, so the writer works them out and no caller does.
import { sql, TEAM } from '../../db/sql.js';
import { indexBy } from '../../primitives/collections.js';
import type { Tx } from '../access/transaction.js';
import { endpointKey, isAtAny } from '../assets/asset-rows.js';
import { loadOwnership, type Ownership } from '../assets/ownership.js';
import { findKnowledge, type Knowledge } from '../filters/knowledge.js';
import { priorityOf } from '../filters/priority.js';
import { type Deadline, deadlineOf, hasDeadline } from './deadlines.js';
import type { Revision, StoredFinding } from './finding-log.js';
import { loadPolicy, type Policy } from './policy.js';

type Derived = Pick<StoredFinding, 'ownerId'> & Partial<Deadline>;

/** Most revisions, such as a new sighting, touch nothing that the two follow from. */
function mayMove({ before, after, isReview }: Revision): boolean {
  return (
    !before ||
    isReview === true ||
    hasDeadline(before) !== hasDeadline(after) ||
    before.severity !== after.severity ||
    before.definitionId !== after.definitionId ||
    before.port !== after.port ||
    before.firstSeenAt.getTime() !== after.firstSeenAt.getTime()
  );
}

type AssetOwnership = Ownership & Pick<StoredFinding, 'host' | 'port'>;

/** What a caller has read already. Its assets are all of the findings' own, and its knowledge may lack some. */
export interface Grounds {
  policy: Policy;
  knowledge: Knowledge[];
  assets: AssetOwnership[];
}

function findAssetsOf(tx: Tx, findings: StoredFinding[]): Promise<AssetOwnership[]> {
  return tx.query(sql`
    SELECT a.host, a.port, a.owner_id AS "ownerId", a.criticality FROM asset a
    WHERE a.team_id = ${TEAM} AND ${isAtAny(sql`a`, findings)}`);
}

async function loadDeriver(
  tx: Tx,
  findings: StoredFinding[],
  given?: Grounds,
): Promise<(revision: Revision) => Derived> {
  const knowledge = indexBy(given?.knowledge ?? [], ({ id }) => id);
  const [{ deadlineDays }, lacking, owned] = await Promise.all([
    given?.policy ?? loadPolicy(tx),
    findKnowledge(
      tx,
      findings
        .filter(hasDeadline)
        .map(({ definitionId }) => definitionId)
        .filter((id) => !knowledge.has(id)),
    ),
    given?.assets ?? findAssetsOf(tx, findings),
  ]);
  for (const known of lacking) knowledge.set(known.id, known);
  const assets = indexBy(owned, endpointKey);
  const withoutAsset = findings.filter((finding) => !assets.has(endpointKey(finding)));
  const byRule = await loadOwnership(
    tx,
    withoutAsset.map(({ host }) => ({ host })),
  );

  return ({ before, after }) => {
    const { ownerId, criticality } = assets.get(endpointKey(after)) ?? byRule({ host: after.host });
    if (!hasDeadline(after)) return { ownerId, dueAt: null };
    const known = knowledge.get(after.definitionId);
    if (!known) throw new Error('A finding names a definition that is not stored.');
    const priority = priorityOf(after.severity, known).tier;
    return { ownerId, ...deadlineOf(before, after, { priority, criticality, deadlineDays }, tx.now) };
  };
}

/** Without grounds, a finding's asset must have been stored by now. */
export async function withOwnersAndDeadlines(
  tx: Tx,
  revisions: readonly Revision[],
  grounds?: Grounds,
): Promise<readonly Revision[]> {
  const moving = revisions.filter(mayMove);
  if (moving.length === 0) return revisions;
  const derive = await loadDeriver(
    tx,
    moving.map(({ after }) => after),
    grounds,
  );
  // A later revision of the same finding was made without knowing these.
  const derivedSoFar = new Map<string, Derived>();
  return revisions.map((given) => {
    const { id } = given.after;
    const carried = derivedSoFar.get(id);
    const revision =
      carried && given.before
        ? { ...given, before: { ...given.before, ...carried }, after: { ...given.after, ...carried } }
        : given;
    if (!mayMove(revision)) return revision;
    const derived = derive(revision);
    derivedSoFar.set(id, { ...carried, ...derived });
    const updatedAt = derived.ownerId === revision.after.ownerId ? revision.after.updatedAt : tx.now;
    return { ...revision, after: { ...revision.after, ...derived, updatedAt } };
  });
}
