import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, GlacisError, invalidInput } from '../primitives/errors.js';
import { packageVersion } from '../primitives/package-files.js';
import type { FeedAddress, SyncRun } from './feed-sync-run.js';

const ATTEMPTS = 5;
const LONGEST_WAIT_MS = 15 * 60_000;

export interface Download {
  /** True if the server says that the caller has this version already. Then there is no content. */
  isUnchanged: boolean;
  headers: Headers;
  content: AsyncIterable<Uint8Array>;
}

/** Worth another attempt. Its code is what tells so, since an import wraps the errors of its content. */
function unavailable(message: string): GlacisError {
  return new GlacisError('UNAVAILABLE', message);
}

/** Only the code: the message of a failed `fetch` may quote the address or a header. */
function causeOf(error: unknown): string {
  return (error instanceof Error && codeOf(error.cause)) || 'network error';
}

async function* contentOf(response: Response, { setting }: FeedAddress): AsyncIterable<Uint8Array> {
  try {
    if (response.body) yield* response.body;
  } catch (error) {
    throw unavailable(`The download from ${setting} broke off (${causeOf(error)}).`);
  }
}

function retryAfterMs(headers: Headers): number {
  const value = headers.get('retry-after') ?? '';
  return (/^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now()) || 0;
}

/** Fetches and consumes, and does both again after a wait that doubles. `consume` must be safe to repeat. */
export async function download<Result>(
  { signal, settings }: SyncRun,
  address: FeedAddress,
  headers: Record<string, string>,
  consume: (download: Download) => Promise<Result>,
): Promise<Result> {
  for (let attempt = 1; ; attempt += 1) {
    let waitMs = settings.pauseMs * 2 ** (attempt - 1);
    const thisAttempt = new AbortController();
    const abort = (): void => thisAttempt.abort();
    signal.throwIfAborted();
    signal.addEventListener('abort', abort);
    try {
      const response = await fetch(address.url, {
        headers: { 'User-Agent': `glacis/${packageVersion()}`, ...headers },
        // A redirect would take the key to wherever it points.
        redirect: 'apiKey' in headers ? 'manual' : 'follow',
        signal: thisAttempt.signal,
      }).catch((error: unknown) => {
        throw unavailable(`${address.setting} cannot be reached (${causeOf(error)}).`);
      });
      const { status } = response;
      if (status === 200 || status === 304) {
        const content = contentOf(response, address);
        return await consume({ isUnchanged: status === 304, headers: response.headers, content });
      }
      waitMs = Math.max(waitMs, retryAfterMs(response.headers));
      const refusal = `${address.setting} answered ${status}.`;
      // NVD throttles with 403, and answers a wrong key with 404.
      if ([403, 408, 429].includes(status) || status >= 500) throw unavailable(refusal);
      throw invalidInput('apiKey' in headers ? `${refusal} Check it, and GLACIS_NVD_API_KEY.` : refusal);
    } catch (error) {
      if (codeOf(error) !== 'UNAVAILABLE' || attempt === ATTEMPTS || waitMs > LONGEST_WAIT_MS) throw error;
    } finally {
      signal.removeEventListener('abort', abort);
      abort();
    }
    await sleep(waitMs, undefined, { signal });
  }
}

export function downloadJson(
  run: SyncRun,
  address: FeedAddress,
  headers: Record<string, string> = {},
): Promise<unknown> {
  return download(run, address, headers, ({ content }) =>
    json(content).catch((error: unknown) => {
      throw error instanceof GlacisError
        ? error
        : unavailable(`${address.setting} did not answer with whole JSON.`);
    }),
  );
}

export async function* asJsonLines(
  records: Iterable<unknown> | AsyncIterable<unknown>,
): AsyncIterable<Uint8Array> {
  for await (const record of records) yield Buffer.from(`${JSON.stringify(record)}\n`);
}
