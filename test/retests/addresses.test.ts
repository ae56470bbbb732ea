// The resolver and the dialer are injected: each made-up address stands for a loopback site, or for a failure.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { setUpEgress } from '../../src/domain/network/egress.js';
import { createEgressGate } from '../../src/engine/egress.js';
import { systemNetwork } from '../../src/engine/egress/network.js';
import { fakeNetwork } from '../engine/support/checks.js';
import { site } from '../engine/support/servers.js';
import { newTeam } from '../support/client.js';
import { serveInProcess } from '../support/in-process.js';
import { practiceMatch, retest, setPolicy } from '../support/practice.js';
import { shop } from '../support/scenarios.js';

const NAME = 'app.example.test';
const [FIXED, EXPOSED] = [shop(), shop({ '/debug': { body: 'Practice debug console' } })];
const failure = (code) => Object.assign(new Error(code), { code });

let server;
beforeAll(async () => {
  server = await serveInProcess({}, { runsJobs: true });
});
afterAll(() => server.close());

/** Each answer is a site or the code of a failure. With none, the name does not exist. */
async function route(answers) {
  const ports = new Map();
  for (const [address, answer] of Object.entries(answers))
    if (typeof answer !== 'string') ports.set(address, (await site(answer)).port);
  const network = {
    ...fakeNetwork(),
    async resolve() {
      if (Object.keys(answers).length === 0) throw failure('ENOTFOUND');
      return Object.keys(answers);
    },
    async dial(address, _port, signal) {
      if (!ports.has(address)) throw failure(answers[address]);
      return systemNetwork.dial('127.0.0.1', ports.get(address), signal);
    },
  };
  setUpEgress({ forbidden: [], gate: createEgressGate({ network }) });
}

async function foundAt(ip) {
  const team = await newTeam(server);
  await team.graphql(`mutation { scopeAdd(entries: ["${NAME}", "10.0.0.0/24"]) { scope { value } } }`);
  await setPolicy(team, { goneAfterHours: 0 });
  await team.importFindings([practiceMatch(`http://${NAME}`, { host: NAME, ip })]);
  const [{ id }] = await team.findings('id');
  return async (answers) => {
    await route(answers);
    const { verdict, finding } = await retest(team, id);
    return finding.resolution ?? verdict;
  };
}

test.each([
  [
    'another of the addresses still has it',
    { '10.0.0.1': FIXED, '10.0.0.2': EXPOSED },
    '10.0.0.1',
    'STILL_PRESENT',
  ],
  ['its own address is down', { '10.0.0.1': FIXED, '10.0.0.2': 'ECONNREFUSED' }, '10.0.0.2', 'INCONCLUSIVE'],
  ['the name has another answer outside', { '10.0.0.1': FIXED }, '11.0.0.7', 'INCONCLUSIVE'],
  ['the name has moved within the network', { '10.0.0.1': FIXED }, '10.0.0.7', 'RETESTED'],
])('%s', async (_name, answers, ip, expected) => {
  expect(await (await foundAt(ip))(answers)).toBe(expected);
});

test('a name that no longer exists is GONE at the third check in a row, and a time-out starts the count again', async () => {
  const retestWith = await foundAt('10.0.0.1');
  const silent = { '10.0.0.1': 'ETIMEDOUT' };
  const outcomes = [];
  for (const answers of [{ '10.0.0.1': EXPOSED }, silent, silent, silent, {}, {}, silent, {}, {}, {}])
    outcomes.push(await retestWith(answers));
  expect(outcomes).toEqual(['STILL_PRESENT', ...Array(8).fill('INCONCLUSIVE'), 'GONE']);
});
