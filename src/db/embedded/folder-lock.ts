import { hash } from 'node:crypto';
import { realpathSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import { codeOf, GlacisError } from '../../primitives/errors.js';

const STALE_AFTER_MS = 5000;
const RETRY_EVERY_MS = 250;

function beaconPath(folder: string): string {
  const name = `glacis-${hash('sha256', realpathSync(folder)).slice(0, 16)}`;
  return process.platform === 'win32' ? `\\\\.\\pipe\\${name}` : join(tmpdir(), `${name}.sock`);
}

function answers(path: string): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(path);
    socket.once('error', () => resolve(false));
    socket.once('connect', () => {
      socket.destroy();
      resolve(true);
    });
  });
}

/**
 * Two processes on one PGlite folder corrupt it, and neither notices. The holder renews a lock in the
 * folder, so that a start after a crash can wait for it to go stale. A holder that is only suspended stops
 * renewing too, so it also listens on a socket, which the kernel answers for as long as the process lives.
 */
export async function lockFolder(
  folder: string,
  onLost: (error: Error) => void,
): Promise<() => Promise<void>> {
  const inUse = new GlacisError(
    'CONFLICT',
    `The data folder ${folder} is in use by another Glacis process. Stop that one, or set GLACIS_DATA_DIR.`,
  );
  const path = beaconPath(folder);
  if (await answers(path)) throw inUse;

  const release = await lock(folder, {
    lockfilePath: join(folder, 'lock'),
    stale: STALE_AFTER_MS,
    update: 1000,
    retries: { retries: (STALE_AFTER_MS * 1.5) / RETRY_EVERY_MS, factor: 1, minTimeout: RETRY_EVERY_MS },
    onCompromised: onLost,
  }).catch((error: unknown) => {
    throw codeOf(error) === 'ELOCKED' ? inUse : error;
  });

  if (process.platform !== 'win32') rmSync(path, { force: true });
  const beacon = createServer((socket) => socket.destroy());
  // Where no socket can be made, as in a read-only container, the lock in the folder still holds.
  beacon.on('error', () => {});
  beacon.listen(path).unref();

  return async () => {
    beacon.close();
    await release();
  };
}
