// These templates name real hosts, so the network here is a stand-in that refuses everything.
import { createReadStream } from 'node:fs';
import { createGunzip } from 'node:zlib';
import { extract } from 'tar-stream';
import { expect, test } from 'vitest';
import { assessTemplate } from '../../src/engine/assess.js';
import { createEgressGate } from '../../src/engine/egress.js';
import { runCheck } from '../../src/engine/run-check.js';
import { fakeNetwork, scopeOf } from '../engine/support/checks.js';
import { corpusPath } from '../support/corpus.js';

const HOST = 'target.example.test';
const ADDRESS = '192.0.2.10';
const RESOLVER = '192.0.2.53';

async function* templates() {
  for await (const entry of createReadStream(corpusPath('templates.tar.gz'))
    .pipe(createGunzip())
    .pipe(extract())) {
    const chunks = [];
    for await (const chunk of entry) chunks.push(chunk);
    if (entry.header.name.endsWith('.yaml'))
      yield { name: entry.header.name, source: Buffer.concat(chunks).toString() };
  }
}

test('most templates are runnable, and none calls an unreachable target fixed or tries another host', async () => {
  const network = fakeNetwork({ [HOST]: ADDRESS });
  const gate = createEgressGate({ network, requestsPerSecondPerHost: 1_000_000 });
  const egress = gate.forPolicy({ scope: scopeOf(HOST, ADDRESS), forbidden: [], dnsServer: RESOLVER });
  const tally = { total: 0, runnable: 0, INCONCLUSIVE: 0, UNSUPPORTED: 0 };
  const faults = [];

  for await (const { name, source } of templates()) {
    tally.total += 1;
    const { problem } = assessTemplate(source);
    if (!problem) tally.runnable += 1;
    const { verdict, reason, requestCount } = await runCheck(
      { source, target: `https://${HOST}`, allowIntrusive: true },
      egress,
    );
    tally[verdict] += 1;
    const isExpected =
      verdict === 'UNSUPPORTED' ? requestCount === 0 : verdict === 'INCONCLUSIVE' && !problem;
    if (!isExpected || reason.includes('could not be completed')) faults.push({ name, verdict, reason });
  }

  console.log(tally);
  expect(faults).toEqual([]);
  expect(tally.total).toBe(3534);
  expect(tally.runnable).toBeGreaterThanOrEqual(3200);
  expect(tally.INCONCLUSIVE).toBeGreaterThanOrEqual(3200);
  expect(new Set(network.resolved)).toEqual(new Set([HOST]));
  expect(new Set(network.dialled.map((place) => place.split(':')[0]))).toEqual(new Set([ADDRESS, RESOLVER]));
});
