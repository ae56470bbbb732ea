import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { TLSSocket } from 'node:tls';
import { Client } from 'pg';
import { expect, onTestFinished, test, vi } from 'vitest';
import { parse } from 'yaml';
import { withUnmigrated } from '../../src/db/database.js';
import { readSettings } from '../../src/server/settings.js';
import { certificate } from '../engine/support/certificates.js';
import { POSTGRES_URL } from '../support/databases.js';
import { newFolder } from '../support/instances.js';
import { projectPath } from '../support/processes.js';

const SELF_SIGNED = certificate({ name: 'db.example.test' });

/** Agrees to TLS as PostgreSQL does, and passes the rest on to the tests' server, if there is one. */
async function startTlsFront(reply = 'S') {
  const url = new URL(POSTGRES_URL ?? 'postgres://postgres@127.0.0.1/postgres');
  const behind = { host: url.hostname, port: Number(url.port || 5432) };
  const server = createServer((socket) =>
    socket
      .on('error', () => {})
      .once('data', () => {
        socket.write(reply);
        const secure = new TLSSocket(socket, { isServer: true, ...SELF_SIGNED }).on('error', () => {});
        if (POSTGRES_URL) pipeline(secure, connect(behind), secure, () => {});
      }),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  url.host = `127.0.0.1:${server.address().port}`;
  return (query) =>
    withUnmigrated(
      readSettings({ DATABASE_URL: `${url.href}?${query}` }).database,
      () => {},
      async () => 'open',
    );
}

test('a TLS failure says what to set in DATABASE_URL, without a warning from the driver', async () => {
  const [open, warn] = [await startTlsFront(), vi.spyOn(process, 'emitWarning')];
  const authority = join(newFolder(), 'ca.pem');
  writeFileSync(authority, SELF_SIGNED.cert);
  await expect(open('sslmode=require')).rejects.toThrow(
    /self.signed certificate.*sslrootcert=.*sslmode=no-verify/,
  );
  await expect(open(`sslmode=verify-ca&sslrootcert=${authority}`)).rejects.toThrow(
    'a name that the certificate has',
  );
  await expect((await startTlsFront('N'))('sslmode=prefer')).rejects.toThrow('sslmode=disable');
  expect(warn).not.toHaveBeenCalled();
});

test.runIf(POSTGRES_URL)('the setting that it names does connect', async () => {
  expect(await (await startTlsFront())('sslmode=no-verify')).toBe('open');
});

test('the compose file takes any password, and gives its settings to both services', () => {
  const password = 'a/b?c#d@e%f';
  const file = readFileSync(projectPath('deploy/compose.yaml'), 'utf8');
  const { api, worker } = parse(file.replaceAll('${POSTGRES_PASSWORD:?}', password), {
    merge: true,
  }).services;
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const { environment, env_file } of [api, worker]) {
    vi.stubEnv('PGPASSWORD', environment.PGPASSWORD);
    const connectionString = readSettings(environment).database.url;
    expect(new Client({ connectionString })).toMatchObject({ host: 'database', user: 'glacis', password });
    expect(env_file).toMatchObject([{ path: '.env' }]);
  }
});
