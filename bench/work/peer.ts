// The same GraphQL answer from Glacis and from PostGraphile, on the same tables.
import { deepStrictEqual, ok } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { copyOf, type Instance } from '../harness/instances.js';
import { interleave, warmUp } from '../harness/measure.js';
import { query, type Postgres } from '../harness/postgres.js';
import { projectPath, startGlacis, startServer } from '../harness/processes.js';
import type { Figure } from '../harness/report.js';

const OURS = `{ findings(first: 100) { nodes {
  id name severity status host port
  asset { host port title statusCode technologies }
  template { slug name tags }
  vulnerabilities { id cvssScore epssScore isKnownExploited }
} } }`;

const THEIRS = `query ($teamId: String!) {
  findings: allFindings(first: 100, condition: { teamId: $teamId }, orderBy: [FIRST_SEEN_AT_DESC, ROW_ID_DESC]) { nodes {
    id: rowId name severity status host port
    asset { host port title statusCode technologies }
    template { slug name tags }
    vulnerabilities: vulnerabilitiesList { id: rowId cvssScore epssScore isKnownExploited: isKev }
} } }`;

export async function* measurePeer(
  postgres: Postgres,
  instance: Instance,
  rounds: number,
): AsyncIterable<Figure> {
  const cwd = projectPath('bench/peer');
  if (!existsSync(`${cwd}/node_modules`))
    execFileSync('npm', ['ci', '--ignore-scripts', '--loglevel=error'], { cwd });
  const { storage } = await copyOf(postgres, instance);
  await query(storage.DATABASE_URL ?? '', readFileSync(`${cwd}/links.sql`, 'utf8'));
  await using glacis = await startGlacis(storage);
  await using peer = await startServer([`${cwd}/serve.mjs`], storage, '/graphql?query={__typename}');

  const team = glacis.client.as(instance.teamId);
  const ours = (): Promise<Buffer> => team.bytes('/graphql', JSON.stringify({ query: OURS }));
  const theirs = (): Promise<Buffer> =>
    peer.client.bytes('/graphql', JSON.stringify({ query: THEIRS, variables: { teamId: instance.teamId } }));
  const answer = String(await ours());
  ok(answer.includes('epssScore'));
  deepStrictEqual(JSON.parse(answer), JSON.parse(String(await theirs())));
  await warmUp(rounds, ours, theirs);
  const [timing, other] = await interleave([ours, theirs], { rounds, patienceMs: Infinity });
  yield {
    part: 'Beside PostGraphile',
    work: '100 findings with asset, template and vulnerabilities',
    values: {
      'Median ms': timing.median,
      'p95 ms': timing.p95,
      'Its median ms': other.median,
      'Its p95 ms': other.p95,
      Ratio: timing.median / other.median,
    },
    targets: { 'no slower': timing.median <= other.median },
  };
}
