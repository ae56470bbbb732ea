import { createServer } from 'node:http';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { systemActor } from '../../src/domain/access/actor.js';
import { undoForeignSources } from '../../src/domain/findings/foreign-sources.js';
import { verifyAllDue } from '../../src/domain/retests/verification.js';
import { endQuietRuns } from '../../src/domain/scans/quiet-runs.js';
import { listen, site } from '../engine/support/servers.js';
import { newTeam, toLines } from '../support/client.js';
import { serveInProcess } from '../support/in-process.js';
import {
  allowLoopback,
  base64,
  PRACTICE_TEMPLATE,
  practiceMatch,
  retest,
  setPolicy,
} from '../support/practice.js';
import { day, match, pluck } from '../support/records.js';
import { page, shop } from '../support/scenarios.js';

const DEBUG = 'Practice debug console';
const exposed = shop({ '/debug': { body: DEBUG } });

let server;
beforeAll(async () => {
  server = await serveInProcess({}, { runsJobs: true });
});
afterAll(() => server.close());

const query = async (text, ...values) => (await server.database.pool.query(text, values)).rows;
const idle = () =>
  expect
    .poll(() => query('SELECT 1 FROM graphile_worker.jobs WHERE run_at <= now()'), { timeout: 60_000 })
    .toEqual([]);

async function weekly(team, results) {
  await team.rest('POST', '/v1/scans/import?series=weekly', toLines(results));
  await idle();
}

async function teamWith(policy) {
  const team = await newTeam(server);
  await allowLoopback(team);
  await setPolicy(team, policy);
  return team;
}

async function changingSite(first = exposed) {
  let answer = first;
  return { ...(await site((request) => answer(request))), become: (next) => void (answer = next) };
}

async function closablePort() {
  const http = createServer((request, response) =>
    response.end(request.url === '/debug' ? DEBUG : request.url),
  );
  const { url, sockets } = await listen(http);
  return { url, close: () => (http.close(), sockets.forEach((socket) => socket.destroy())) };
}

const stateOf = async (team, { url }) =>
  (
    await team.findings('id status resolution missingSince lastCheck { verdict reason }', {
      ports: [Number(new URL(url).port)],
    })
  )[0];

test('the live list converges on the truth', async () => {
  const team = await teamWith({ isAutoVerify: true, goneAfterHours: 0 });
  const [mended, skipped, walled, claimed] = await Promise.all([1, 2, 3, 4].map(() => changingSite()));
  const app = await changingSite(({ url }) => (url === '/debug' ? { body: DEBUG } : page('App')));
  const closed = await closablePort();
  await weekly(
    team,
    [mended, skipped, walled, claimed, app, closed].map(({ url }) => practiceMatch(url)),
  );
  expect(await team.count('retests')).toBe(0);

  mended.become(shop());
  walled.become(() => page('Zugriff verweigert'));
  app.become(() => page('App'));
  closed.close();
  await team.setStatus({ ports: [claimed.port] }, 'FIXED');
  await idle();
  expect(await stateOf(team, claimed)).toMatchObject({ status: 'OPEN', resolution: null });
  await weekly(team, []);

  for (const fixed of [mended, app])
    expect(await stateOf(team, fixed)).toMatchObject({ resolution: 'RETESTED' });
  expect(await stateOf(team, skipped)).toMatchObject({ status: 'OPEN', missingSince: null });
  expect(await stateOf(team, walled)).toMatchObject({
    status: 'OPEN',
    missingSince: expect.any(String),
    lastCheck: { verdict: 'INCONCLUSIVE', reason: expect.stringContaining('Zugriff verweigert') },
  });
  expect(await stateOf(team, closed)).toMatchObject({ status: 'FIXED', resolution: 'GONE' });
  await team.importFindings([practiceMatch(closed.url, { timestamp: new Date().toISOString() })]);
  expect(await stateOf(team, closed)).toMatchObject({ status: 'OPEN', resolution: null });
});

test('nothing is sent until an admin turns it on, and then what has waited is verified', async () => {
  const team = await teamWith({});
  const mended = await changingSite(shop());
  await weekly(team, [practiceMatch(mended.url)]);
  await weekly(team, []);
  expect(mended.requests).toEqual([]);
  await expect(setPolicy(await team.withMember('MEMBER'), { isAutoVerify: true })).rejects.toThrow('admin');
  expect((await setPolicy(team, { goneAfterHours: -1 })).userErrors).toHaveLength(1);
  expect((await setPolicy(team, { isAutoVerify: true })).policy).toEqual({
    isAutoVerify: true,
    goneAfterHours: 24,
    closeAfterMissedScans: null,
  });
  await idle();
  expect(await stateOf(team, mended)).toMatchObject({ resolution: 'RETESTED' });
});

test('a page that went up between the scan and its import is no baseline', async () => {
  const team = await teamWith({ isAutoVerify: true });
  const walled = await changingSite(() => page('Zugriff verweigert'));
  await weekly(team, [practiceMatch(walled.url)]);
  await weekly(team, []);
  expect(await stateOf(team, walled)).toMatchObject({
    status: 'OPEN',
    lastCheck: { verdict: 'INCONCLUSIVE' },
  });
});

test("it never runs an intrusive template or an upload-only key's, and keeps to the scope", async () => {
  const team = await teamWith({ isAutoVerify: true });
  const [intrusive, uploaded, outside] = await Promise.all([1, 2, 3].map(() => changingSite(shop())));
  const source = PRACTICE_TEMPLATE.replace(/^( +)tags:.*\n/m, '').replace(
    /^( +)severity:/m,
    '$1tags: intrusive\n$1severity:',
  );
  await weekly(await team.withKey({ access: 'UPLOAD' }), [practiceMatch(uploaded.url)]);
  await weekly(team, [
    practiceMatch(intrusive.url, {
      'template-id': 'other',
      'template-encoded': base64(source.replace(/^id: .*/m, 'id: other')),
    }),
  ]);
  await weekly(team, []);
  expect((await stateOf(team, intrusive)).lastCheck.reason).toContain('intrusive');
  expect((await stateOf(team, uploaded)).lastCheck.reason).toContain('upload-only');
  expect([...intrusive.urls(), ...uploaded.urls()]).not.toContain('/debug');

  const unscoped = await newTeam(server);
  await setPolicy(unscoped, { isAutoVerify: true });
  await weekly(unscoped, [practiceMatch(outside.url)]);
  await weekly(unscoped, []);
  expect([outside.requests, (await stateOf(unscoped, outside)).status]).toEqual([[], 'OPEN']);
});

test('it retests instead of trusting a line without a match, one finding of a site at a time', async () => {
  const team = await teamWith({ isAutoVerify: true });
  let [open, mostOpen] = [0, 0];
  const { url } = await site(async (request) => {
    mostOpen = Math.max(mostOpen, ++open);
    await new Promise((resolve) => setTimeout(resolve, 20));
    open -= 1;
    return ['/1/debug', '/2/debug'].includes(request.url) ? DEBUG : shop()(request);
  });
  const results = [1, 2, 3].map((number) => practiceMatch(`${url}/${number}`));
  await team.importFindings(results);
  await idle();
  const misses = results.map((result) => ({
    ...result,
    'matcher-status': false,
    response: 'HTTP/1.1 404 Not Found\r\n\r\n',
    timestamp: day(8),
  }));
  expect((await team.importFindings(misses)).fixed).toBe(0);
  await idle();
  expect(pluck(await team.findings('resolution', {}, [{ field: 'TARGET' }]), 'resolution')).toEqual([
    null,
    null,
    'RETESTED',
  ]);
  expect(mostOpen).toBe(1);
});

describe('GONE', () => {
  test('needs that this route once reached the port, or that the scanner misses it too', async () => {
    const team = await teamWith({ goneAfterHours: 0 });
    const target = await closablePort();
    target.close();
    await weekly(team, [practiceMatch(target.url)]);
    const { id } = await stateOf(team, target);
    for (let count = 0; count < 4; count++) expect((await retest(team, id)).finding.status).toBe('OPEN');
    await weekly(team, []);
    expect((await retest(team, id)).finding).toEqual({ status: 'FIXED', resolution: 'GONE' });
  });

  test("takes three checks over the policy's hours, which verification makes", async () => {
    const team = await teamWith({ isAutoVerify: true });
    const target = await closablePort();
    await weekly(team, [practiceMatch(target.url)]);
    target.close();
    const { id } = await stateOf(team, target);
    await retest(team, id);
    const statuses = [];
    for (const hours of [11, 1, 11, 1]) {
      await query(
        "UPDATE finding SET absent_since = absent_since - $2 * interval '1 hour', verify_at = verify_at - $2 * interval '1 hour' WHERE id = $1",
        id,
        hours,
      );
      await verifyAllDue(server.database);
      await idle();
      statuses.push([await team.count('retests'), (await stateOf(team, target)).resolution]);
    }
    expect(statuses).toEqual([
      [1, null],
      [2, null],
      [2, null],
      [3, 'GONE'],
    ]);
  });
});

test('a chunked run ends after a quiet hour', async () => {
  const team = await newTeam(server);
  const send = (...records) => team.rest('POST', '/v1/scans/import?name=nightly', toLines(records));
  await send(match('a.example.com'), match('b.example.com'));
  const { receipt_id: id } = await send(match('a.example.com', { timestamp: day(2) }));
  const missingAfter = async (minutes) => {
    await endQuietRuns(server.database, new Date(Date.now() + minutes * 60_000));
    return (await team.graphql(`{ importReceipt(id: "${id}") { missing } }`)).missing;
  };
  expect([await missingAfter(59), await missingAfter(61), await missingAfter(62)]).toEqual([0, 1, 1]);
});

test("an upgrade reopens what another template's source has closed, and forgets that source", async () => {
  const team = await teamWith({});
  const sites = await Promise.all([1, 2].map(() => changingSite(shop())));
  await team.importFindings(
    sites.map(({ url }, index) => practiceMatch(url, { 'template-url': `https://example.com/${index}` })),
  );
  const [wrong, right] = await Promise.all(sites.map((each) => stateOf(team, each)));
  for (const { id } of [wrong, right]) expect((await retest(team, id)).finding.status).toBe('FIXED');
  const foreign = PRACTICE_TEMPLATE.replace(/^id: .*/m, 'id: other');
  await query('UPDATE retest SET source = $2 WHERE finding_id = $1', wrong.id, Buffer.from(foreign));
  await query(
    'UPDATE definition SET encoded_source = $2 WHERE id = (SELECT definition_id FROM finding WHERE id = $1)',
    wrong.id,
    base64(foreign),
  );

  await undoForeignSources(systemActor(server.database.storeOf(team.teamId)));
  const read = async ({ id }) =>
    (
      await team.findings('status definition { encodedSource } history(first: 1) { nodes { reason } }', {
        ids: [id],
      })
    )[0];
  expect(await read(wrong)).toEqual({
    status: 'OPEN',
    definition: { encodedSource: null },
    history: { nodes: [{ reason: expect.stringContaining('another template') }] },
  });
  expect(await read(right)).toMatchObject({
    status: 'FIXED',
    definition: { encodedSource: base64(PRACTICE_TEMPLATE) },
  });
});
