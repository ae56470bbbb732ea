// These templates name real hosts, so the network here reaches nothing but the servers that a test starts.
import { createReadStream, readFileSync } from 'node:fs';
import { createGunzip, gunzipSync } from 'node:zlib';
import { extract } from 'tar-stream';
import { expect, onTestFinished, test } from 'vitest';
import { setUpEgress } from '../../src/domain/network/egress.js';
import { assessTemplate } from '../../src/engine/assess.js';
import { createEgressGate } from '../../src/engine/egress.js';
import { runCheck } from '../../src/engine/run-check.js';
import { fakeNetwork, loopbackNetwork, retestOf, scopeOf } from '../engine/support/checks.js';
import { newTeam } from '../support/client.js';
import { corpusPath } from '../support/corpus.js';
import { serveInProcess } from '../support/in-process.js';
import { allowLoopback } from '../support/practice.js';
import { pluck } from '../support/records.js';
import { replayServers } from '../support/replay-server.js';

const HOST = 'target.example.test';
const ADDRESS = '192.0.2.10';
const RESOLVER = '192.0.2.53';

async function* templates() {
  for await (const entry of createReadStream(corpusPath('templates.tar.gz'))
    .pipe(createGunzip())
    .pipe(extract())) {
    const chunks = [];
    for await (const chunk of entry) chunks.push(chunk);
    if (entry.header.name.endsWith('.yaml'))
      yield { name: entry.header.name, source: Buffer.concat(chunks).toString() };
  }
}

test('most templates are runnable, and none calls an unreachable target fixed or tries another host', async () => {
  const network = fakeNetwork({ [HOST]: ADDRESS });
  const gate = createEgressGate({ network, requestsPerSecondPerHost: 1_000_000 });
  const egress = gate.forPolicy({ scope: scopeOf(HOST, ADDRESS), forbidden: [], dnsServer: RESOLVER });
  const tally = { total: 0, runnable: 0, INCONCLUSIVE: 0, UNSUPPORTED: 0 };
  const faults = [];

  for await (const { name, source } of templates()) {
    tally.total += 1;
    const { problem } = assessTemplate(source);
    if (!problem) tally.runnable += 1;
    const { verdict, reason, requestCount } = await runCheck(
      { source, target: `https://${HOST}`, allowIntrusive: true },
      egress,
    );
    tally[verdict] += 1;
    const isExpected =
      verdict === 'UNSUPPORTED' ? requestCount === 0 : verdict === 'INCONCLUSIVE' && !problem;
    if (!isExpected || reason.includes('could not be completed')) faults.push({ name, verdict, reason });
  }

  console.log(tally);
  expect(faults).toEqual([]);
  expect(tally.total).toBe(3534);
  expect(tally.runnable).toBeGreaterThanOrEqual(3200);
  expect(tally.INCONCLUSIVE).toBeGreaterThanOrEqual(3200);
  expect(new Set(network.resolved)).toEqual(new Set([HOST]));
  expect(new Set(network.dialled.map((place) => place.split(':')[0]))).toEqual(new Set([ADDRESS, RESOLVER]));
});

async function recordedResults() {
  const recorded = String(gunzipSync(readFileSync(corpusPath('scanners/nuclei/own-3.10-loopback.jsonl.gz'))))
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const ids = new Set(recorded.map((result) => result['template-id']));
  const library = new Map();
  for await (const { source } of templates()) {
    const id = /^id: *(\S+)/m.exec(source)?.[1];
    if (ids.has(id)) library.set(id, source);
  }
  return { recorded, library };
}

test('real results stay open while they are served as recorded, and close once they are taken away', async () => {
  const { recorded, library } = await recordedResults();
  const { results, takeAway } = await replayServers(recorded);
  const hasOwnSource = (result) =>
    assessTemplate(String(Buffer.from(result['template-encoded'] ?? '', 'base64'))).id ===
    result['template-id'];
  async function retestAll(some, optionsOf) {
    const retests = [];
    for (const result of some)
      retests.push({ id: result['template-id'], ...(await retestOf(result, optionsOf(result))) });
    return retests;
  }
  const withSource = (result) =>
    hasOwnSource(result) ? {} : { library: library.get(result['template-id']) };
  const otherThan = (verdict, retests) =>
    retests.filter((retest) => retest.verdict !== verdict).map(({ id, reason }) => `${id}: ${reason}`);

  const served = await retestAll(results, withSource);
  const foreign = results.filter((result) => result['template-encoded'] && !hasOwnSource(result));
  expect((await retestAll(foreign, () => ({}))).map(({ verdict }) => verdict)).toEqual([
    'INCONCLUSIVE',
    'INCONCLUSIVE',
  ]);
  takeAway();
  const gone = await retestAll(results, withSource);
  takeAway({ hasHome: true });
  const verified = await retestAll(results, (result) => ({
    ...withSource(result),
    baseline: served[results.indexOf(result)].baseline,
    isAutomatic: true,
  }));

  console.log({
    notPresent: otherThan('STILL_PRESENT', served),
    notFixed: otherThan('NOT_REPRODUCED', gone),
  });
  expect(results).toHaveLength(202);
  expect(served.filter(({ verdict }) => verdict === 'NOT_REPRODUCED').map(({ id }) => id)).toEqual([]);
  expect(otherThan('STILL_PRESENT', served).length).toBeLessThanOrEqual(4);
  for (const retests of [gone, verified]) {
    const unproven = otherThan('NOT_REPRODUCED', retests);
    expect(unproven.length / results.length, unproven.join('\n')).toBeLessThanOrEqual(0.02);
  }
});

test('the same holds for their findings, through the server', async () => {
  const { recorded, library } = await recordedResults();
  const { results, takeAway } = await replayServers(recorded);
  const server = await serveInProcess({}, { runsJobs: true });
  onTestFinished(() => server.close());
  setUpEgress({ forbidden: [], gate: createEgressGate({ network: loopbackNetwork() }) });
  const team = await newTeam(server);
  await allowLoopback(team);
  await team.importFindings(results);
  for (const source of library.values()) await team.rest('POST', '/v1/import/templates', source);
  const ids = pluck(await team.findings('id'), 'id');
  async function openAfterRetests() {
    await team.graphql(
      'mutation ($ids: [ID!]) { findingsRetest(filter: {ids: $ids}, options: {allowIntrusive: true}) { retestCount } }',
      { ids },
    );
    await expect
      .poll(() => team.graphql('{ retests(filter: {statuses: [QUEUED, RUNNING]}) { totalCount } }'), {
        timeout: 240_000,
        interval: 500,
      })
      .toEqual({ totalCount: 0 });
    return team.findings('templateSlug lastCheck { reason }', { ids, isLive: true });
  }

  expect(await openAfterRetests()).toHaveLength(ids.length);
  // With a baseline, a root that had a page and is now a 404 like every other path is rightly doubted.
  takeAway({ hasHome: true });
  const unproven = await openAfterRetests();
  console.log({ findings: ids.length, unproven: unproven.length });
  expect(unproven.length / ids.length, JSON.stringify(unproven, null, 1)).toBeLessThanOrEqual(0.02);
});
