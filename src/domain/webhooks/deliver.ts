import { request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Webhook, WebhookDelivery } from '../../db/generated/prisma/client.js';
import { enqueue } from '../../db/jobs.js';
import type { TeamStore } from '../../db/team-store.js';
import type { Egress } from '../../engine/egress.js';
import { messageOf } from '../../primitives/errors.js';
import { decrypt } from '../../primitives/secrets.js';
import { egressToReceiver } from '../network/egress.js';
import { bodyOf, signatureHeaders } from './messages.js';

const GATHER_FOR_MS = 1000;
const MAX_GATHERING_MS = 60_000;
const ANSWER_WITHIN_MS = 15_000;
const ADDRESS_LOST =
  "This server cannot decrypt the webhook's address. An admin enters it again with `webhookSetUrl`.";
/** The waits before each further attempt: about a day in all. */
const RETRY_AFTER_SECONDS = [2, 30, 300, 1800, 7200, 18_000, 36_000, 36_000];

/** Whether the import or scan that caused a message goes on, and may still add to it. */
async function isStillGathering(
  { prisma }: TeamStore,
  { receiptId, createdAt }: WebhookDelivery,
): Promise<boolean> {
  if (receiptId === null || Date.now() - createdAt.getTime() >= MAX_GATHERING_MS) return false;
  return (
    (await prisma.importReceipt.count({ where: { id: receiptId, status: 'RUNNING' } })) > 0 ||
    (await prisma.execution.count({ where: { receiptId, status: 'RUNNING' } })) > 0
  );
}

/** Gives the answer's status. It follows no redirect, and reads no body. */
async function post(
  egress: Egress,
  url: URL,
  headers: Record<string, string>,
  body: string,
  signal: AbortSignal,
): Promise<number> {
  const isSecure = url.protocol === 'https:';
  const port = Number(url.port || (isSecure ? 443 : 80));
  const { socket } = await egress.connect({
    host: url.hostname,
    port,
    tls: isSecure ? {} : undefined,
    signal,
  });
  return new Promise<number>((resolve, reject) => {
    const options = {
      method: 'POST',
      path: url.pathname + url.search,
      headers: { ...headers, Host: url.host },
      createConnection: () => socket,
      signal,
    };
    request(options, ({ statusCode = 0 }) => resolve(statusCode))
      .on('error', reject)
      .end(body);
  }).finally(() => socket.destroy());
}

async function send(
  store: TeamStore,
  delivery: WebhookDelivery & { webhook: Webhook },
  signal: AbortSignal,
): Promise<{ status: number | null; failure: string | null }> {
  const { id, webhook } = delivery;
  const url = decrypt(store.secretKeys, webhook.url);
  const secret = webhook.secret && decrypt(store.secretKeys, webhook.secret);
  if (url === undefined || secret === undefined) return { status: null, failure: ADDRESS_LOST };
  const body = bodyOf(delivery, webhook.format);
  const headers = {
    'Content-Type': 'application/json',
    'User-Agent': 'Glacis',
    ...signatureHeaders(id, body, secret),
  };
  const egress = await egressToReceiver(store, new URL(url).hostname);
  const deadline = AbortSignal.timeout(ANSWER_WITHIN_MS);
  return post(egress, new URL(url), headers, body, AbortSignal.any([signal, deadline])).then(
    (code) => ({
      status: code,
      failure: code >= 200 && code < 300 ? null : `The receiver answered ${code}.`,
    }),
    (error: unknown) => ({
      status: null,
      failure: deadline.aborted ? 'The receiver did not answer in time.' : messageOf(error),
    }),
  );
}

/** One attempt. It queues the next itself, so that the log and the queue change together. */
export async function deliver(store: TeamStore, id: string, signal: AbortSignal): Promise<void> {
  const load = (): Promise<(WebhookDelivery & { webhook: Webhook }) | null> =>
    store.prisma.webhookDelivery.findFirst({
      where: { id, status: { in: ['GATHERING', 'SENDING'] } },
      include: { webhook: true },
    });
  const waiting = await load();
  if (waiting?.status === 'GATHERING') {
    // This moment runs from the message's making, so however many there are, they hold the slots no longer than one.
    await sleep(Math.max(0, waiting.createdAt.getTime() + GATHER_FOR_MS - Date.now()), undefined, { signal });
    if (await isStillGathering(store, waiting)) {
      // A longer wait is spent in the queue, where it takes no slot from other teams.
      const runAt = new Date(Date.now() + GATHER_FOR_MS);
      return store.write((tx) => enqueue(tx, 'webhook', [id], { runAt }));
    }
    await store.write(({ prisma }) =>
      prisma.webhookDelivery.updateMany({ where: { id, status: 'GATHERING' }, data: { status: 'SENDING' } }),
    );
  }
  const delivery = await load();
  if (!delivery) return;

  const { status, failure } = await send(store, delivery, signal);
  if (failure) signal.throwIfAborted();

  // 410 is a receiver's way to say "never again".
  const wait = failure && status !== 410 ? RETRY_AFTER_SECONDS[delivery.attempts] : undefined;
  await store.write(async (tx) => {
    await tx.prisma.webhookDelivery.updateMany({
      where: { id },
      data: {
        status: wait ? 'SENDING' : failure ? 'FAILED' : 'DELIVERED',
        attempts: { increment: 1 },
        responseStatus: status,
        failure,
        attemptedAt: new Date(),
      },
    });
    if (wait) await enqueue(tx, 'webhook', [id], { runAt: new Date(Date.now() + wait * 1000) });
  });
}
