// The manual's configuration, in a real nginx whose own defaults are too tight for anything that it leaves out.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, inject, onTestFinished, test } from 'vitest';
import { heldSite } from '../engine/support/servers.js';
import { createClient, newTeam, toLines } from '../support/client.js';
import { newFolder } from '../support/instances.js';
import { allowLoopback, practiceMatch } from '../support/practice.js';
import { freePort, launch, projectPath } from '../support/processes.js';
import { match, openUpload } from '../support/records.js';
import { TRANSPORTS } from '../support/subscriptions.js';

const NGINX = '/usr/sbin/nginx';
const LONGER_THAN_DEFAULTS_MS = 1500;

/** A client of a new team, by way of nginx. */
async function behindNginx() {
  const [folder, port] = [newFolder(), await freePort()];
  const [, location] = /```nginx\n(.*?)```/s.exec(readFileSync(projectPath('docs/deploying.md'), 'utf8'));
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (name) => `${name}_temp_path ${name};`,
  );
  writeFileSync(
    join(folder, 'nginx.conf'),
    `daemon off; master_process off; pid pid; events {}
     http {
       access_log off; ${temporary.join(' ')}
       client_max_body_size 1k; client_body_timeout 1s; proxy_read_timeout 1s;
       server { listen 127.0.0.1:${port}; ${location.replace('http://127.0.0.1:4000', inject('server').url)} }
     }`,
  );
  const nginx = launch([NGINX, '-p', folder, '-c', 'nginx.conf', '-e', 'stderr']);
  onTestFinished(async () => {
    nginx.child.kill();
    expect((await nginx.ended).stderr).toBe('');
  });
  const url = `http://127.0.0.1:${port}`;
  await expect.poll(async () => (await fetch(`${url}/readyz`)).status).toBe(200);
  return createClient({ ...(await newTeam()), url });
}

test.runIf(existsSync(NGINX))(
  'an upload streams through nginx, however large and however long it is silent',
  async () => {
    const [client, upload] = [await behindNginx(), openUpload()];
    const receipt = client.importFindings(upload.body);
    upload.write(toLines([match('a.example.com')]));
    await expect.poll(() => client.count('findings')).toBe(1);
    await sleep(LONGER_THAN_DEFAULTS_MS);
    upload.write(toLines([match('b.example.com', { response: 'x'.repeat(2_000_000) })]));
    await upload.end();
    expect(await receipt).toMatchObject({ created: 2 });
    expect(await client.get('/v1/scans/results/export')).toHaveLength(2);
  },
);

test.runIf(existsSync(NGINX))(
  'nginx waits for a retest, and passes on events of both kinds as they come',
  async () => {
    const [client, site] = [await behindNginx(), await heldSite()];
    await allowLoopback(client);
    await client.importFindings([practiceMatch(site.url)]);
    const [{ id }] = await client.findings('id');
    const subscriptions = await Promise.all(
      Object.values(TRANSPORTS).map((subscribe) =>
        subscribe(client, 'subscription { findingChanged { to } }'),
      ),
    );
    const retest = client.rest('POST', `/v1/scans/${id}/retest`, {});
    await sleep(LONGER_THAN_DEFAULTS_MS);
    site.release();
    expect((await retest).results.verdict).toBe('not_reproduced');
    for (const { events } of subscriptions)
      await expect.poll(() => events).toEqual([{ data: { findingChanged: { to: 'fixed' } } }]);
  },
);
