// Retests against servers that this process starts, each on a loopback address of its own.
import { equal } from 'node:assert';
import { EventEmitter, once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { WebSocket } from 'ws';
import { jsonLines } from '../data/estate.js';
import { itemAt } from '../data/random.js';
import { newTeam } from '../data/seed.js';
import type { Client } from '../harness/client.js';
import { copyOf, type Instance } from '../harness/instances.js';
import { interleave, millisecondsOf, warmUp } from '../harness/measure.js';
import type { Postgres } from '../harness/postgres.js';
import { projectPath, startGlacis } from '../harness/processes.js';
import type { Figure } from '../harness/report.js';

const SITES = 50;
const GIVE_UP_AFTER_MS = 600_000;

async function startSite(host: string): Promise<AsyncDisposable & { url: string }> {
  const server = createServer((_request, response) => response.end('Practice debug console')).listen(0, host);
  await once(server, 'listening');
  return {
    url: `http://${host}:${(server.address() as AddressInfo).port}`,
    [Symbol.asyncDispose]: () => server[Symbol.asyncDispose](),
  };
}

interface Message {
  id?: string;
  type: string;
  payload?: { data?: { retestCompleted?: { id: string; verdict: string } } };
}

interface Subscriber extends Disposable {
  /** Resolves when it has heard of this many more retests, each once and each with the right verdict. */
  hears(count: number): Promise<unknown>;
}

/** The protocol is spoken directly, since a full client would take more of the machine than the server does. */
async function subscribe(team: Client): Promise<Subscriber> {
  const socket = new WebSocket(`${team.url.replace('http', 'ws')}/graphql`, 'graphql-transport-ws');
  const send = (message: object): void => socket.send(JSON.stringify(message));
  const heard = new Set<string>();
  const news = new EventEmitter();
  socket.on('message', (bytes: Buffer) => {
    const { id, type, payload } = JSON.parse(bytes.toString()) as Message;
    if (id !== 'retests') return void news.emit(type);
    const retest = payload?.data?.retestCompleted;
    if (retest?.verdict !== 'STILL_PRESENT' || heard.has(retest.id))
      throw new Error(`A wrong event: ${bytes.toString()}`);
    news.emit(String(heard.add(retest.id).size));
  });
  await once(socket, 'open');
  send({ type: 'connection_init', payload: team.headers });
  await once(news, 'connection_ack');
  send({
    id: 'retests',
    type: 'subscribe',
    payload: { query: 'subscription { retestCompleted { id verdict } }' },
  });
  // The protocol does not acknowledge a subscription. Queries that come after it stand in.
  for (const id of ['first', 'second']) {
    send({ id, type: 'subscribe', payload: { query: '{ retests { totalCount } }' } });
    await once(news, 'complete');
  }
  return {
    hears: (count) =>
      once(news, String(heard.size + count), { signal: AbortSignal.timeout(GIVE_UP_AFTER_MS) }),
    [Symbol.dispose]: () => socket.terminate(),
  };
}

async function importFindings(team: Client, urls: string[], count: number): Promise<void> {
  const source = readFileSync(projectPath('examples/templates/practice-debug-page.yaml'), 'base64');
  const line = (index: number): object => ({
    'template-id': 'practice-debug-page',
    'template-encoded': source,
    type: 'http',
    url: `${itemAt(urls, index)}/app${index}`,
    'matched-at': `${itemAt(urls, index)}/app${index}/debug`,
  });
  await team.bytes('/v1/scans/import', jsonLines(count, line));
}

async function singleRetest(team: Client): Promise<Figure> {
  using subscriber = await subscribe(team);
  const { nodes } = await team.graphql<{ nodes: { id: string }[] }>('{ findings { nodes { id } } }');
  let asked = 0;
  const retest = (): Promise<unknown> =>
    Promise.all([
      subscriber.hears(1),
      team.graphql(
        'mutation ($id: ID!) { findingRetest(id: $id) { retest { id } } }',
        itemAt(nodes, asked++),
      ),
    ]);
  await warmUp(30, retest);
  const [{ median, p95 }] = await interleave([retest], { rounds: 100, patienceMs: Infinity });
  const values = { 'Median ms': median, 'p95 ms': p95 };
  return { part: 'One retest', work: 'Mutation to event', values, targets: { 'under 50 ms': median < 50 } };
}

/** Every subscriber hears of every retest. The time ends when the last has heard of the last. */
async function manyRetests(team: Client, count: number, subscriberCount: number): Promise<Figure> {
  const subscribers: Subscriber[] = [];
  // Each with a key of its own, which the server must keep checking.
  while (subscribers.length < subscriberCount) subscribers.push(await subscribe(await withNewKey(team)));
  const milliseconds = await millisecondsOf(async () => {
    const allHeard = Promise.all(subscribers.map((subscriber) => subscriber.hears(count)));
    const { retestCount } = await team.graphql<{ retestCount: number }>(
      'mutation { findingsRetest(filter: { isLive: true }) { retestCount } }',
    );
    equal(retestCount, count);
    await allHeard;
  });
  for (const subscriber of subscribers) subscriber[Symbol.dispose]();
  const rate = (count * 1000) / milliseconds;
  return {
    part: 'Many retests',
    work: `${count} over ${SITES} servers, to ${subscriberCount}`,
    values: {
      'Retests a second': rate,
      'Events heard': count * subscriberCount,
      'Events a second': rate * subscriberCount,
    },
    targets: { '200 a second': rate >= 200 },
  };
}

async function withNewKey(team: Client): Promise<Client> {
  const { secret } = await team.graphql<{ secret: string }>(
    'mutation { apiKeyCreate(input: { name: "Subscriber" }) { secret } }',
  );
  return team.with({ 'X-API-Key': secret });
}

export async function* measureRetests(
  postgres: Postgres,
  instance: Instance,
  count: number,
): AsyncIterable<Figure> {
  await using glacis = await startGlacis((await copyOf(postgres, instance)).storage);
  const sites = await Promise.all(
    Array.from({ length: SITES }, (_, index) => startSite(`127.0.1.${index + 1}`)),
  );
  try {
    const [team] = await newTeam(glacis.client, 'Retests', ['127.0.1.0/24']);
    await importFindings(
      team,
      sites.map(({ url }) => url),
      count,
    );
    yield await singleRetest(team);
    yield await manyRetests(team, count, 1);
    yield await manyRetests(team, count, 200);
  } finally {
    for (const site of sites) await site[Symbol.asyncDispose]();
  }
}
