// Paging by cursor, facets and priority.
import { deepStrictEqual, equal, ok } from 'node:assert';
import { word } from '../data/random.js';
import type { Client } from '../harness/client.js';
import type { Instance } from '../harness/instances.js';
import { interleave, warmUp, type Effort } from '../harness/measure.js';
import { startGlacis } from '../harness/processes.js';
import type { Figure } from '../harness/report.js';

interface Page {
  nodes: unknown[];
  pageInfo: { startCursor: string; hasNextPage: boolean };
}

const LISTS = [
  ['findings', 'FIRST_SEEN', 'name severity host'],
  ['findings', 'SEVERITY', 'name severity host'],
  ['findings', 'PRIORITY', 'name severity host'],
  ['assets', 'FIRST_SEEN', 'name title'],
  ['leaks', 'LOGGED', 'username url'],
];

async function* lastPages(team: Client, effort: Effort): AsyncIterable<Figure> {
  for (const [list, field, fields] of LISTS) {
    const page = (paging: string): Promise<Page> =>
      team.graphql(`{ ${list}(${paging}, orderBy: [{ field: ${field}, direction: DESC }]) {
        nodes { id ${fields} } pageInfo { startCursor hasNextPage } } }`);
    const end = await page('last: 101');
    const sides = [
      () => page(`first: 100, after: "${end.pageInfo.startCursor}"`),
      () => page('first: 100'),
    ] as const;
    deepStrictEqual((await sides[0]()).nodes, end.nodes.slice(1));
    await warmUp(5, ...sides);
    const [last, first] = await interleave([...sides], effort);
    yield {
      part: 'The last page, by cursor',
      work: `${list} by ${field}`,
      values: { 'Median ms': last.median, 'First page ms': first.median, Ratio: last.median / first.median },
      targets: { '1.5 × the first': last.median <= 1.5 * first.median },
    };
  }
}

async function timed(
  work: string,
  limitMs: number,
  ask: () => Promise<unknown>,
  effort: Effort,
): Promise<Figure> {
  await warmUp(5, ask);
  const [{ median, p95 }] = await interleave([ask], effort);
  const targets = { [`p95 < ${limitMs} ms`]: p95 < limitMs };
  return { part: 'Facets and priority', work, values: { 'Median ms': median, 'p95 ms': p95 }, targets };
}

const RANKED = {
  'Findings by priority': `{ findings(orderBy: [{ field: PRIORITY }]) { totalCount nodes { name host priority priorityReasons } } }`,
  'Live findings by priority': `{ findings(filter: { isLive: true }, orderBy: [{ field: PRIORITY }]) { totalCount nodes { name host priority priorityReasons } } }`,
  'Live findings of priority 1': `{ findings(filter: { isLive: true, priorities: [1] }) { totalCount nodes { name host priority } } }`,
  'The fix list': `{ fixes { totalCount nodes { name priority priorityReasons findingCount remediation } } }`,
};

export async function* measureGraph(instance: Instance, effort: Effort): AsyncIterable<Figure> {
  await using glacis = await startGlacis(instance.storage);
  const team = glacis.client.as(instance.teamId);
  yield* lastPages(team, effort);
  for (const [kind, text] of Object.entries({
    'no query': '',
    'a common word': word(0),
    'a rare word': word(900),
  })) {
    const path = `/v2/template/search?q=${text}`;
    const { facets, total } = await team.json<{ facets: object; total: number }>(path);
    equal(Object.keys(facets).length, 10);
    ok(total > 0);
    yield await timed(`Operation 5, ${kind}`, 100, () => team.bytes(path), effort);
  }
  for (const [work, query] of Object.entries(RANKED)) {
    equal((await team.graphql<Page>(query)).nodes.length, 100);
    yield await timed(work, 200, () => team.bytes('/graphql', JSON.stringify({ query })), effort);
  }
}
