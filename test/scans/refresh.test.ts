import { expect, onTestFinished, test } from 'vitest';
import { certificate } from '../engine/support/certificates.js';
import { deadServer, dnsServer, heldSite, site } from '../engine/support/servers.js';
import { newTeam } from '../support/client.js';
import { serveInProcess } from '../support/in-process.js';
import { ended, loopbackProbe } from '../support/inventory.js';
import { allowLoopback } from '../support/practice.js';
import { day } from '../support/records.js';
import { TRANSPORTS } from '../support/subscriptions.js';

test('a refresh records what changed, and leaves alone what did not answer', async () => {
  const resolver = await dnsServer({
    answers: [
      { type: 'CNAME', data: 'edge.example.test' },
      { type: 'A', data: '192.0.2.8' },
    ],
  });
  const server = await serveInProcess({ GLACIS_DNS_SERVER: resolver.address }, { runsJobs: true });
  onTestFinished(() => server.close());
  const team = await newTeam(server);
  await team.graphql('mutation { scopeAdd(entries: ["127.0.0.1", "example.test"]) { scope { value } } }');
  const secure = await site(
    { '/': { headers: { Server: 'Caddy' }, body: '<TITLE>\n Café &amp; Bar&#33;</TITLE>' } },
    certificate(),
  );
  const [blank, dead] = [await site({}), await deadServer()];
  const known = { title: 'Old', tech: ['PHP'], timestamp: day(1) };
  const { id } = await team.importAssets([
    ...[secure, blank, dead].map((each) => loopbackProbe(each, known)),
    { host: 'www.example.test', source: 'crtsh' },
  ]);
  const assetAt = async (place) =>
    (
      await team.assets(
        'title statusCode webserver technologies ips cnames lastSeenAt tls { subjectCommonName isSelfSigned } history { nodes { kind } }',
        { hosts: [place] },
      )
    )[0];
  async function refresh() {
    await team.rest('POST', `/v1/asset/enumerate/${id}/rescan`);
    expect(await ended(team, id, 'enumeration')).toMatchObject({
      doneCount: 4,
      matchedCount: 3,
      inconclusiveCount: 1,
    });
  }

  await refresh();
  await refresh();
  expect(await assetAt(secure.address)).toMatchObject({
    title: 'Café & Bar!',
    webserver: 'Caddy',
    technologies: ['PHP'],
    tls: { subjectCommonName: 'app.example.test', isSelfSigned: true },
    history: { nodes: ['CERTIFICATE', 'WEBSERVER', 'TITLE', 'NEW'].map((kind) => ({ kind })) },
  });
  expect(await assetAt(blank.address)).toMatchObject({ title: null, statusCode: 404 });
  expect(await assetAt(dead.address)).toMatchObject({
    title: 'Old',
    lastSeenAt: new Date(day(1)).toISOString(),
  });
  expect(await assetAt('www.example.test')).toMatchObject({
    ips: ['192.0.2.8'],
    cnames: ['edge.example.test'],
  });
  expect(new Set(resolver.questions.map(({ name }) => name))).toEqual(new Set(['www.example.test']));
  expect(await team.count('assets')).toBe(4);
});

test.each(Object.keys(TRANSPORTS))('a refresh can be followed over %s', async (transport) => {
  const team = await newTeam();
  await allowLoopback(team);
  const target = await heldSite();
  const { id } = await team.importAssets([loopbackProbe(target)]);
  await team.rest('POST', `/v1/asset/enumerate/${id}/rescan`);
  const progress = await TRANSPORTS[transport](
    team,
    `subscription { enumerationProgressed(id: "${id}") { status doneCount } }`,
  );
  await expect.poll(() => progress.events).toHaveLength(1);
  target.release();
  await progress.ended;
  expect(progress.events.map(({ data }) => data.enumerationProgressed)).toEqual([
    { status: 'RUNNING', doneCount: 0 },
    { status: 'FINISHED', doneCount: 1 },
  ]);
});
