import { once } from 'node:events';
import { get as httpGet, type IncomingMessage } from 'node:http';
import { get as httpsGet } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../primitives/errors.js';
import { warn } from './output.js';

/** A server that was launched a moment ago has not opened its port yet. One that has may be migrating. */
const MAX_WAIT_MS = { closed: 5000, starting: 600_000 };

const ASK_EVERY_MS = 200;

/** Undefined where waiting would not help. The command's own request then says what is wrong, if anything. */
async function reasonToWait(base: URL): Promise<keyof typeof MAX_WAIT_MS | undefined> {
  try {
    const request = (base.protocol === 'https:' ? httpsGet : httpGet)(new URL('healthz', base), {
      agent: false,
    });
    const [{ statusCode, headers }] = (await once(request, 'response')) as [IncomingMessage];
    request.destroy();
    return statusCode === 503 && headers['retry-after'] ? 'starting' : undefined;
  } catch (error) {
    return codeOf(error) === 'ECONNREFUSED' ? 'closed' : undefined;
  }
}

/** It comes before a command's first request, since an upload from a pipe cannot be sent twice. */
export async function waitForStart(base: URL): Promise<void> {
  const startedAt = Date.now();
  let hasSeenStart = false;
  for (;;) {
    const reason = await reasonToWait(base);
    if (reason === 'starting' && !hasSeenStart) {
      warn(`Waiting for Glacis at ${base.origin} to start…`);
      hasSeenStart = true;
    }
    if (!reason || Date.now() - startedAt > MAX_WAIT_MS[hasSeenStart ? 'starting' : 'closed']) return;
    await sleep(ASK_EVERY_MS);
  }
}
