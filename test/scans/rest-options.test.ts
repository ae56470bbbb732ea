import { beforeEach, expect, test } from 'vitest';
import { site, socksProxy } from '../engine/support/servers.js';
import { newTeam } from '../support/client.js';
import { ended, loopbackProbe } from '../support/inventory.js';
import { allowLoopback } from '../support/practice.js';
import { template } from '../support/templates.js';

let team;

beforeEach(async () => {
  team = await newTeam();
  await allowLoopback(team);
});

const own = { name: 'own.yaml', contents: template('own') };

test('a scan leaves its exclude_targets alone', async () => {
  const [scanned, spared] = [await site({}), await site({})];
  const { id } = await team.rest('POST', '/v1/scans', {
    templates: [],
    private_templates: [own],
    targets: [scanned.url, spared.url],
    exclude_targets: [spared.address],
  });
  await ended(team, id);
  expect([scanned.urls(), spared.urls()]).toEqual([['/.git/config'], []]);
});

test.each([
  [{ exclude_templates: ['own'] }, 400, 'exclude_templates'],
  [{ exclude_targets: ['no such/thing'] }, 400, 'exclude_targets'],
  [{ private_templates: [own, { contents: 'id: [' }] }, 422, 'private_templates'],
  [{ targets: ['127.0.0.2:9'] }, 403, 'targets'],
])('a scan with %j is refused, and saves no template', async (more, status, param) => {
  const body = { private_templates: [own], targets: ['127.0.0.1:9'], schedule_only: true, ...more };
  expect(await team.request('POST', '/v1/scans', body)).toMatchObject({ status, body: { param } });
  expect((await team.get('/v1/template')).total).toBe(0);
});

test('a refresh takes tunnel_id, and remembers it until direct', async () => {
  const proxy = await socksProxy();
  const { tunnel } = await team.graphql(
    `mutation { tunnelCreate(input: {name: "office", url: "socks5://127.0.0.1:${proxy.port}"}) { tunnel { id } } }`,
  );
  const { id } = await team.importAssets([loopbackProbe(await site({ '/': 'home' }))]);
  const connections = [];
  for (const body of [{ tunnel_id: tunnel.id }, undefined, { direct: true }]) {
    const before = proxy.asked.length;
    await team.rest('POST', `/v1/asset/enumerate/${id}/rescan`, body);
    await ended(team, id, 'enumeration');
    connections.push(proxy.asked.length - before);
  }
  expect(connections).toEqual([1, 1, 0]);
});
