import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Headers, Response } from 'undici';
import { codeOf, GlacisError } from '../primitives/errors.js';
import { packageVersion } from '../primitives/package-files.js';
import { storableText } from '../primitives/text.js';
import { proxyOptions } from './feed-proxies.js';
import type { FeedAddress, FeedSettings, SyncRun } from './feed-sync-run.js';

const ATTEMPTS = 5;
const LONGEST_WAIT_MS = 15 * 60_000;

const MAX_MESSAGE_LENGTH = 200;

export interface Download {
  /** True if the server says that the caller has this version already. Then there is no content. */
  isUnchanged: boolean;
  headers: Headers;
  content: AsyncIterable<Uint8Array>;
}

/** Worth another attempt. Its code is what tells so, since an import wraps the errors of its content. */
export function unavailable(message: string): GlacisError {
  return new GlacisError('UNAVAILABLE', message);
}

/** Only the code: the message of a failed `fetch` may quote the address or a header. */
function causeOf(error: unknown): string {
  if (!(error instanceof Error)) return 'network error';
  const proxyStatus = /^Proxy (?:response|Authentication Required) \((\d+)\)/.exec(error.message)?.[1];
  if (proxyStatus) return `the proxy answered ${proxyStatus}`;
  return (error.cause instanceof Error ? undefined : codeOf(error)) ?? causeOf(error.cause);
}

/** NVD gives its reason in a header. */
function describeRefusal(
  { status, headers }: Response,
  { setting }: FeedAddress,
  { nvdKey }: FeedSettings,
): string {
  const message = headers.get('message');
  if (!message) return `${setting} answered ${status}.`;
  const shown = storableText(nvdKey ? message.replaceAll(nvdKey, '***') : message);
  return `${setting} answered ${status}: ${shown.slice(0, MAX_MESSAGE_LENGTH).replace(/\.$/, '')}.`;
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
  // It is large, and most starts never need it.
  const { EnvHttpProxyAgent, fetch } = await import('undici');
  const proxies = proxyOptions(settings.proxyVariables);
  for (let attempt = 1; ; attempt += 1) {
    let waitMs = settings.pauseMs * 2 ** (attempt - 1);
    signal.throwIfAborted();
    const dispatcher = new EnvHttpProxyAgent(proxies);
    const abort = (): void => void dispatcher.destroy();
    signal.addEventListener('abort', abort);
    try {
      const response = await fetch(address.url, {
        headers: { 'User-Agent': `glacis/${packageVersion()}`, ...headers },
        // A redirect would take the key to wherever it points.
        redirect: 'apiKey' in headers ? 'manual' : 'follow',
        dispatcher,
      }).catch((error: unknown) => {
        throw unavailable(`${address.setting} cannot be reached (${causeOf(error)}).`);
      });
      const { status } = response;
      if (status === 200 || status === 304) {
        const content = contentOf(response, address);
        return await consume({ isUnchanged: status === 304, headers: response.headers, content });
      }
      waitMs = Math.max(waitMs, retryAfterMs(response.headers));
      const refusal = describeRefusal(response, address, settings);
      // NVD throttles with 403, and answers a wrong key with 404.
      if ([403, 408, 429].includes(status) || status >= 500) throw unavailable(refusal);
      const hint =
        'apiKey' in headers && !response.headers.has('message') ? ' Check it, and GLACIS_NVD_API_KEY.' : '';
      throw new GlacisError([404, 410].includes(status) ? 'NOT_FOUND' : 'INVALID_INPUT', refusal + hint);
    } catch (error) {
      if (codeOf(error) !== 'UNAVAILABLE' || attempt === ATTEMPTS || waitMs > LONGEST_WAIT_MS) throw error;
    } finally {
      signal.removeEventListener('abort', abort);
      abort();
    }
    await sleep(waitMs, undefined, { signal });
  }
}

export function readJson({ content }: Download, { setting }: FeedAddress): Promise<unknown> {
  return json(content).catch((error: unknown) => {
    throw error instanceof GlacisError ? error : unavailable(`${setting} did not answer with whole JSON.`);
  });
}

export function downloadJson(run: SyncRun, address: FeedAddress): Promise<unknown> {
  return download(run, address, {}, (answer) => readJson(answer, address));
}

export async function* asJsonLines(
  records: Iterable<unknown> | AsyncIterable<unknown>,
): AsyncIterable<Uint8Array> {
  for await (const record of records) yield Buffer.from(`${JSON.stringify(record)}\n`);
}
