// Eight weekly scans of a changing estate, with nobody's help. After each, every finding is held against the truth.
import { expect, test } from 'vitest';
import { createClient, toLines } from '../support/client.js';
import { newDatabase, serveForTest } from '../support/instances.js';
import { pluck } from '../support/records.js';
import {
  ESTATE_RANGE,
  FIXES,
  passWeek,
  scanResults,
  startSite,
  TROUBLES,
} from '../support/simulated-estate.js';

const SEED = process.env.SIMULATION_SEED ?? 'estate';
const SITES = 200;
const WEEKS = 8;

const FINDING = `id host path status resolution missingSince isRegression lastCheck { verdict reason }
  history(first: 40, filter: { kinds: [STATUS] }) { nodes { id to user { id } retest { verdict } } }`;

async function pendingJobs({ url, headers }) {
  const metrics = await (await fetch(`${url}/metrics`, { headers })).text();
  return metrics.match(/^glacis_jobs\{kind="(?!sweep).*/gm) ?? [];
}

/** What is wrong with a finding once Glacis has done the week's work. `fixes` are Glacis's own of this week. */
function faultOf({ finding, fixes, isPresent, trouble, isClaimed, wasLive }) {
  const { isBlocked, isUnsteady, isSkipped, isClosed } = TROUBLES[trouble] ?? {};
  const { status, resolution, lastCheck } = finding;
  const isReachable = !isBlocked && !isUnsteady && !isClosed;
  if (isClosed) {
    if (fixes.some(({ retest }) => retest?.verdict === 'NOT_REPRODUCED'))
      return 'a closed port passed for a fix';
    return wasLive && !isClaimed && resolution !== 'GONE' ? 'a closed port is not GONE' : undefined;
  }
  if (fixes.length > 0 && isPresent) return 'a false fix';
  if (fixes.length > 0 && isBlocked) return 'a fix that nothing could have shown';
  if (fixes.length > 0 && resolution !== 'RETESTED') return 'a fix that no retest showed';
  if (isBlocked && status !== 'FIXED' && !(lastCheck.verdict === 'INCONCLUSIVE' && lastCheck.reason))
    return 'it does not say why it stays open';
  if (!isReachable) return undefined;
  if (!isPresent)
    return status === 'FIXED' && resolution !== 'CLAIMED' ? undefined : 'a reachable fix is not proven';
  if (isClaimed && status !== 'OPEN') return 'a false claim stands';
  return !isSkipped && (status !== 'OPEN' || finding.missingSince)
    ? 'a reported weakness is not open'
    : undefined;
}

test(`${SITES} sites over ${WEEKS} weeks have no false fix, and every reachable fix is closed`, async () => {
  // It has a server of its own, so that an empty queue means that its work is done.
  const server = await serveForTest({ ...(await newDatabase()), GLACIS_SCOPE: ESTATE_RANGE });
  const team = createClient(server);
  await team.graphql(
    'mutation { policySet(input: { isAutoVerify: true, goneAfterHours: 0 }) { userErrors { code } } }',
  );
  const sites = await Promise.all(Array.from({ length: SITES }, (_, index) => startSite(SEED, index)));
  const siteOf = ({ host }) => sites.find((site) => site.host === host);

  const knownChanges = new Set();
  const happened = new Set();
  let findings = [];
  for (let week = 1; week <= WEEKS; week += 1) {
    if (week > 1) await Promise.all(sites.map(passWeek));
    const live = findings.filter(({ status }) => status !== 'FIXED');
    await team.rest('POST', '/v1/scans/import?series=weekly', toLines(sites.flatMap(scanResults)));
    await expect.poll(() => pendingJobs(team), { interval: 200, timeout: 150_000 }).toEqual([]);

    // Then people say that they have fixed what is still open, and they are wrong.
    const stillLive = await team.findings('id host path', { isLive: true });
    const claims = stillLive.filter((finding) => siteOf(finding).random.chance(0.03));
    await team.setStatus({ ids: pluck(claims, 'id') }, 'FIXED');
    await expect.poll(() => pendingJobs(team), { interval: 200, timeout: 150_000 }).toEqual([]);

    findings = await team.findings(FINDING);
    const faults = findings.flatMap((finding) => {
      const { kind, trouble, weaknesses } = siteOf(finding);
      const { isPresent, fix } = weaknesses.find(({ path }) => path === finding.path);
      const changes = finding.history.nodes.filter(({ id }) => !knownChanges.has(id) && knownChanges.add(id));
      const fixes = changes.filter(({ to, user }) => /^fixed$/i.test(to) && !user);
      const [isClaimed, wasLive] = [claims, live].map((some) => some.some(({ id }) => id === finding.id));
      if (wasLive && isPresent && trouble) happened.add(trouble);
      if (fixes.length > 0) happened.add(finding.resolution === 'GONE' ? 'gone' : fix);
      if (changes.length > 0 && finding.status === 'OPEN')
        happened.add(isClaimed ? 'false claim' : 'regression');
      const facts = { finding, fixes, isPresent, trouble, isClaimed, wasLive };
      const fault = faultOf(facts);
      return fault
        ? [
            `${fault}: ${[kind, finding.path, fix, trouble, finding.status, finding.resolution, finding.lastCheck.reason].join(', ')}`,
          ]
        : [];
    });
    expect.soft(faults, `week ${week}`).toEqual([]);
  }

  // The checks above prove nothing about what never came to pass.
  expect([...happened]).toEqual(
    expect.arrayContaining([
      ...Object.keys(TROUBLES),
      ...Object.keys(FIXES),
      'gone',
      'false claim',
      'regression',
    ]),
  );
  expect(server.output.stderr).toBe('');
}, 900_000);
