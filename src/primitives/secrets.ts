// A secret is stored as `$aes-256-gcm$<ciphertext>$<the part that may be shown>`.
import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { GlacisError } from './errors.js';

/** The first encrypts, and any of them may decrypt. */
export type SecretKeys = readonly Buffer[];

export const SECRET_KEY_BYTES = 32;
export const NEW_KEY_ADVICE =
  'Set GLACIS_SECRET_KEY=$(openssl rand -base64 32) once, keep that value, and give it to every server and worker.';

const ALGORITHM = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const ENCRYPTED = /^\$aes-256-gcm\$([\w-]*)\$(.*)$/s;

function storedForm(ciphertext: string, shown: string): string {
  return `$${ALGORITHM}$${ciphertext}$${shown}`;
}

export function isEncrypted(stored: string): boolean {
  return ENCRYPTED.test(stored);
}

/** What needs no key. Text that is not encrypted is given whole. */
export function shownPart(stored: string): string {
  return ENCRYPTED.exec(stored)?.[2] ?? stored;
}

/** What remains of a secret that no key at hand decrypts. */
export function withoutSecret(stored: string): string {
  return storedForm('', shownPart(stored));
}

export function encrypt([key]: SecretKeys, secret: string, shown: string): string {
  if (!key)
    throw new GlacisError('CONFLICT', `This server has no key to encrypt a secret with. ${NEW_KEY_ADVICE}`);
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(ALGORITHM, key, nonce).setAAD(Buffer.from(shown));
  const bytes = Buffer.concat([nonce, cipher.update(secret), cipher.final(), cipher.getAuthTag()]);
  return storedForm(bytes.toString('base64url'), shown);
}

/** Undefined if none of the keys fits. Text that is not encrypted is given as it is. */
export function decrypt(keys: SecretKeys, stored: string): string | undefined {
  const [, ciphertext, shown = ''] = ENCRYPTED.exec(stored) ?? [];
  if (ciphertext === undefined) return stored;
  const bytes = Buffer.from(ciphertext, 'base64url');
  for (const key of keys) {
    try {
      const decipher = createDecipheriv(ALGORITHM, key, bytes.subarray(0, NONCE_BYTES), {
        authTagLength: TAG_BYTES,
      });
      decipher.setAAD(Buffer.from(shown)).setAuthTag(bytes.subarray(-TAG_BYTES));
      return Buffer.concat([
        decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)),
        decipher.final(),
      ]).toString();
    } catch {
      // It was encrypted with another key.
    }
  }
  return undefined;
}
