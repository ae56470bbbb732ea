// The client's side of interactsh's protocol. The server is the operator's, and so no team's scope applies to it.
import { createDecipheriv, generateKeyPair, privateDecrypt, randomUUID } from 'node:crypto';
import { promisify } from 'node:util';
import { customAlphabet } from 'nanoid';
import type { Dispatcher } from 'undici';
import { z } from 'zod';
import { messageOf } from '../../primitives/errors.js';
import type { Callback, CallbackServer, Registration } from '../check-types.js';
import { CHECK_LIMITS } from '../limits.js';
import { Doubt } from '../problems.js';

/** The server finds a label by its length: these are its defaults. */
const ID_LENGTH = 20;
const NONCE_LENGTH = 13;
const IV_BYTES = 16;
const MAX_TEXT_LENGTH = 16 * 1024;

const randomLabel = customAlphabet('abcdefghijklmnopqrstuv0123456789');
let dispatcher: Dispatcher | undefined;

const PollAnswer = z.object({ data: z.array(z.string()).nullish(), aes_key: z.string() });
const Interaction = z.object({
  protocol: z.string(),
  'unique-id': z.string(),
  'raw-request': z.string().default(''),
  'raw-response': z.string().default(''),
  'remote-address': z.string().default(''),
});

/** Making one takes longer than most checks, so the checks of a process share it. */
let keyPair: Promise<{ publicKey: string; privateKey: string }> | undefined;

function failure(cause: string): Doubt {
  return new Doubt(
    `The callback server ${cause}. An operator checks it, GLACIS_INTERACTSH_URL and GLACIS_INTERACTSH_TOKEN. Then retest.`,
    'CHECK_WORKS',
  );
}

async function ask({ url, token }: CallbackServer, path: string, body?: object): Promise<string> {
  // It is large, and most instances never need it.
  const { Agent, request } = await import('undici');
  dispatcher ??= new Agent({ maxResponseSize: CHECK_LIMITS.textBytes });
  const answer = await request(new URL(path, url), {
    method: body ? 'POST' : 'GET',
    headers: { 'content-type': 'application/json', ...(token && { authorization: token }) },
    body: JSON.stringify(body),
    dispatcher,
    reset: true,
    signal: AbortSignal.timeout(CHECK_LIMITS.controlMs),
  })
    .then(async ({ statusCode, body: stream }) => ({ statusCode, text: await stream.text() }))
    .catch((error: unknown) => {
      throw failure(`could not be asked (${messageOf(error).slice(0, 120)})`);
    });
  if (answer.statusCode === 200) return answer.text;
  throw failure(answer.statusCode === 401 ? 'refused the token' : `answered ${answer.statusCode}`);
}

export async function register(server: CallbackServer): Promise<Registration> {
  const { publicKey, privateKey } = await (keyPair ??= promisify(generateKeyPair)('rsa', {
    modulusLength: 2048,
    publicKeyEncoding: { type: 'spki', format: 'pem' },
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
  }));
  const [id, secret] = [randomLabel(ID_LENGTH), randomUUID()];
  const answer = await ask(server, '/register', {
    'public-key': btoa(publicKey),
    'secret-key': secret,
    'correlation-id': id,
  });
  if (!answer.includes('registration successful')) throw failure('does not answer as interactsh does');
  return { id, secret, privateKey };
}

/** The server forgets a session by itself in the end, so a failure is passed over. */
export async function deregister(server: CallbackServer, { id, secret }: Registration): Promise<void> {
  await ask(server, '/deregister', { 'correlation-id': id, 'secret-key': secret }).catch(() => {});
}

export function newLabel({ id }: Registration): string {
  return id + randomLabel(NONCE_LENGTH);
}

function decrypted(key: Buffer, encoded: string): Callback {
  const bytes = Buffer.from(encoded, 'base64');
  const text = createDecipheriv('aes-256-ctr', key, bytes.subarray(0, IV_BYTES)).update(
    bytes.subarray(IV_BYTES),
  );
  const interaction = Interaction.parse(JSON.parse(text.toString()));
  return {
    label: interaction['unique-id'].toLowerCase(),
    protocol: interaction.protocol,
    request: interaction['raw-request'].slice(0, MAX_TEXT_LENGTH),
    response: interaction['raw-response'].slice(0, MAX_TEXT_LENGTH),
    address: interaction['remote-address'],
  };
}

/** What has come since the last call. The server gives each callback only once. */
export async function takeCallbacks(
  server: CallbackServer,
  { id, secret, privateKey }: Registration,
): Promise<Callback[]> {
  const answer = await ask(server, `/poll?id=${id}&secret=${secret}`);
  try {
    const { data, aes_key: encryptedKey } = PollAnswer.parse(JSON.parse(answer));
    const key = privateDecrypt({ key: privateKey, oaepHash: 'sha256' }, Buffer.from(encryptedKey, 'base64'));
    return (data ?? []).map((encoded) => decrypted(key, encoded));
  } catch {
    throw failure('gave an answer that cannot be read');
  }
}
