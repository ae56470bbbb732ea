// Changes that reach many rows, while somebody else of the team goes on working.
import { equal } from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import { DOMAINS, findingLine, jsonLines } from '../data/estate.js';
import { epssFile } from '../data/knowledge.js';
import { copyOf, type Instance } from '../harness/instances.js';
import { type Postgres, query } from '../harness/postgres.js';
import { startGlacis } from '../harness/processes.js';
import type { Figure } from '../harness/report.js';
import { besideAWriter } from '../harness/waiting.js';

async function* timeChanges(postgres: Postgres, instance: Instance): AsyncIterable<Figure> {
  const { storage, sizes, teamId } = await copyOf(postgres, instance);
  await using glacis = await startGlacis(storage);
  const team = glacis.client.as(teamId);
  const dueJobs = 'SELECT FROM graphile_worker.jobs WHERE run_at <= now() LIMIT 1';
  async function settle(): Promise<void> {
    while ((await query(storage.DATABASE_URL ?? '', dueJobs)).length > 0) await sleep(200);
  }

  /** The time runs until its jobs have ended. */
  async function timed(work: string, rowCount: number, change: () => Promise<unknown>): Promise<Figure> {
    await settle();
    const { values, targets } = await besideAWriter(team, () => change().then(settle));
    return { part: 'Large changes', work, values: { Rows: rowCount, ...values }, targets };
  }

  const scan = { sizes, assetCount: sizes.assets * 0.9, mark: 'series' };
  const run = (count: number): Promise<{ missing: number }> =>
    team.json(
      '/v1/scans/import?series=weekly',
      jsonLines(count, (index) => findingLine(index, 0, scan)),
    );
  const count = sizes.findings / 10;
  await run(count);
  yield await timed("A series' run that lacks all but one finding", count - 1, async () =>
    equal((await run(1)).missing, count - 1),
  );

  const { totalCount } = await team.graphql<{ totalCount: number }>(
    'query ($domains: [String!]) { findings(filter: {domains: $domains}) { totalCount } }',
    { domains: DOMAINS.slice(1, 2) },
  );
  yield await timed("A domain's rule, and so its findings, moved to a new owner", totalCount, () =>
    team.bytes('/v1/import/owners', [`owner,match\nNew,${DOMAINS[1]}\n`]),
  );

  yield await timed('A new EPSS file, in which every score has changed', sizes.vulnerabilities, () =>
    glacis.client.bytes('/v1/import/feed', epssFile(sizes, 1.01)),
  );
}

/** Linear work takes about as long for each row as it does with a tenth of the rows. */
export async function* measureLargeChanges(
  postgres: Postgres,
  tenth: Instance,
  full: Instance,
): AsyncIterable<Figure> {
  const timeForEach = ({ values: { Seconds = NaN, Rows = NaN } }: Figure): number => Seconds / Rows;
  const atTenth = new Map<string, number>();
  for await (const figure of timeChanges(postgres, tenth)) atTenth.set(figure.work, timeForEach(figure));
  for await (const figure of timeChanges(postgres, full)) {
    const growth = timeForEach(figure) / (atTenth.get(figure.work) ?? NaN);
    yield {
      ...figure,
      values: { ...figure.values, 'For each row, beside a tenth': growth },
      targets: { ...figure.targets, '1.5 × the time for each': growth <= 1.5 },
    };
  }
}
