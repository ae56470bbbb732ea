import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { GlacisError } from '../primitives/errors.js';
import { SECRET_KEY_BYTES, type SecretKeys } from '../primitives/secrets.js';
import type { DatabaseLocation } from './database.js';

function keyFileIn(dataDir: string): string {
  return join(dataDir, 'secret.key');
}

/** Those that were set, and then the embedded database's own, which is made if there is no other. Its folder must be locked. */
export function loadSecretKeys(location: DatabaseLocation): SecretKeys {
  const { secretKeys } = location;
  if ('url' in location) return secretKeys;
  const path = keyFileIn(location.dataDir);
  if (!existsSync(path)) {
    if (secretKeys.length > 0) return secretKeys;
    // A crash must not leave half a key.
    writeFileSync(`${path}.new`, `${randomBytes(SECRET_KEY_BYTES).toString('base64')}\n`, {
      mode: 0o600,
      flush: true,
    });
    renameSync(`${path}.new`, path);
  }
  const own = Buffer.from(readFileSync(path, 'utf8'), 'base64');
  if (own.length !== SECRET_KEY_BYTES)
    throw new GlacisError(
      'UNAVAILABLE',
      `${path} is damaged: it must hold ${SECRET_KEY_BYTES} bytes in base64.`,
    );
  return [...secretKeys, own];
}
