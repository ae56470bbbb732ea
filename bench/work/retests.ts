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
import { interleave, millisecondsOf, warmUp } from '../harness/measure.js';
import { processorMsOf, projectPath, type Started, startGlacis, type Storage } from '../harness/processes.js';
import type { Figure } from '../harness/report.js';

const SITES = 50;
const GIVE_UP_AFTER_MS = 600_000;
const PROCESSOR_MS = "The server's processor ms for each";

type Verdict = 'STILL_PRESENT' | 'NOT_REPRODUCED';

/** What the sites are to give. */
interface Estate {
  verdict: Verdict;
}

async function startSite(host: string, estate: Estate): Promise<AsyncDisposable & { url: string }> {
  const server = createServer(({ url = '' }, response) => {
    if (!url.endsWith('/debug')) response.end('<title>Shop</title>');
    else if (estate.verdict === 'STILL_PRESENT') response.end('Practice debug console');
    else response.writeHead(404).end();
  }).listen(0, host);
  // Otherwise a run whose setup has failed would never end.
  server.unref();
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
async function subscribe(team: Client, verdict: Verdict): Promise<Subscriber> {
  const socket = new WebSocket(`${team.url.replace('http', 'ws')}/graphql`, 'graphql-transport-ws');
  const send = (message: object): void => socket.send(JSON.stringify(message));
  const heard = new Set<string>();
  const news = new EventEmitter();
  socket.on('message', (bytes: Buffer) => {
    const { id, type, payload } = JSON.parse(bytes.toString()) as Message;
    if (id !== 'retests') return void news.emit(type);
    const retest = payload?.data?.retestCompleted;
    if (retest?.verdict !== verdict || heard.has(retest.id))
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

const KINDS = {
  STILL_PRESENT: { name: 'Still matching', limitMs: 30 },
  NOT_REPRODUCED: { name: 'Closing', limitMs: 60 },
};

async function singleRetest(team: Client, { verdict }: Estate): Promise<Figure> {
  using subscriber = await subscribe(team, verdict);
  const { nodes } = await team.graphql<{ nodes: { id: string }[] }>(
    '{ findings(first: 130) { nodes { id } } }',
  );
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
  const { name: work, limitMs } = KINDS[verdict];
  return {
    part: 'One retest, to its event',
    work,
    values,
    targets: { [`under ${limitMs} ms`]: median < limitMs },
  };
}

/** Every subscriber hears of every retest. The time ends when the last has heard of the last. */
async function manyRetests(
  glacis: Started,
  team: Client,
  { verdict }: Estate,
  subscriberCount: number,
): Promise<Figure> {
  const subscribers: Subscriber[] = [];
  // Each is another member, whose key the server must keep checking.
  while (subscribers.length < subscriberCount)
    subscribers.push(await subscribe(await asMember(team, subscribers.length), verdict));
  const { totalCount: count } = await team.graphql<{ totalCount: number }>(
    '{ findings(filter: { isLive: true }) { totalCount } }',
  );
  const usedMs = processorMsOf(glacis);
  const milliseconds = await millisecondsOf(async () => {
    const allHeard = Promise.all(subscribers.map((subscriber) => subscriber.hears(count)));
    const { retestCount } = await team.graphql<{ retestCount: number }>(
      'mutation { findingsRetest(filter: { isLive: true }) { retestCount } }',
    );
    equal(retestCount, count);
    await allHeard;
  });
  const rate = (count * 1000) / milliseconds;
  const values = { 'Retests a second': rate, [PROCESSOR_MS]: (processorMsOf(glacis) - usedMs) / count };
  for (const subscriber of subscribers) subscriber[Symbol.dispose]();
  return {
    part: `Many retests, over ${SITES} servers`,
    work: `${KINDS[verdict].name}: ${count}, to ${subscriberCount}`,
    values,
    targets: verdict === 'STILL_PRESENT' && subscriberCount === 1 ? { '300 a second': rate >= 300 } : {},
  };
}

async function asMember(team: Client, number: number): Promise<Client> {
  const variables = { email: `subscriber${number}@corp.example` };
  await team.graphql(
    'mutation ($email: String!) { memberSet(email: $email, role: MEMBER) { __typename } }',
    variables,
  );
  const { secret } = await team.graphql<{ secret: string }>(
    'mutation ($email: String) { apiKeyCreate(input: { name: "Subscriber", userEmail: $email }) { secret } }',
    variables,
  );
  return team.with({ 'X-API-Key': secret });
}

interface Ground extends AsyncDisposable {
  glacis: Started;
  team: Client;
  estate: Estate;
}

/** A new team, with this many findings on sites that still have them. */
async function setUp(storage: Storage, count: number): Promise<Ground> {
  const glacis = await startGlacis(storage);
  const estate: Estate = { verdict: 'STILL_PRESENT' };
  const sites = await Promise.all(
    Array.from({ length: SITES }, (_, index) => startSite(`127.0.1.${index + 1}`, estate)),
  );
  const [team] = await newTeam(glacis.client, 'Retests', ['127.0.1.0/24']);
  await importFindings(
    team,
    sites.map(({ url }) => url),
    count,
  );
  return {
    glacis,
    team,
    estate,
    async [Symbol.asyncDispose]() {
      for (const started of [glacis, ...sites]) await started[Symbol.asyncDispose]();
    },
  };
}

/** With one subscriber, and with a hundred. */
async function compareSubscribers({ glacis, team, estate }: Ground): Promise<[Figure, Figure]> {
  // The first round takes every site's baseline, and warms the server up.
  await manyRetests(glacis, team, estate, 1);
  const alone = await manyRetests(glacis, team, estate, 1);
  const shared = await manyRetests(glacis, team, estate, 100);
  const ratio = (shared.values[PROCESSOR_MS] ?? NaN) / (alone.values[PROCESSOR_MS] ?? NaN);
  return [
    alone,
    {
      ...shared,
      values: { ...shared.values, Ratio: ratio },
      targets: { '2 × the processor time': ratio < 2 },
    },
  ];
}

export async function measureSubscribers(storage: Storage, count: number): Promise<Figure> {
  await using ground = await setUp(storage, count);
  return (await compareSubscribers(ground))[1];
}

export async function* measureRetests(storage: Storage, count: number): AsyncIterable<Figure> {
  await using ground = await setUp(storage, count);
  const { glacis, team, estate } = ground;
  yield await singleRetest(team, estate);
  yield* await compareSubscribers(ground);
  estate.verdict = 'NOT_REPRODUCED';
  yield await singleRetest(team, estate);
  yield await manyRetests(glacis, team, estate, 1);
}
