import { equal } from 'node:assert';
import type { Client } from '../harness/client.js';
import { copyOf, type Instance } from '../harness/instances.js';
import type { Postgres } from '../harness/postgres.js';
import { forgetPeak, memoryOf, startGlacis } from '../harness/processes.js';
import type { Figure } from '../harness/report.js';
import { scanFile } from './imports.js';

const FINDINGS_IN_A_MEGABYTE = 210;

/** Each on a server that has just started, since a heap that has grown does not soon shrink. */
async function megabytesAboveIdle(
  instance: Instance,
  work: (team: Client) => Promise<void>,
): Promise<number> {
  await using glacis = await startGlacis(instance.storage);
  const idle = memoryOf(glacis).now;
  forgetPeak(glacis);
  await work(glacis.client.as(instance.teamId));
  return memoryOf(glacis).peak - idle;
}

async function peaks(
  folder: string,
  instance: Instance,
  megabytes: number,
): Promise<{ Import: number; Export: number }> {
  const count = megabytes * FINDINGS_IN_A_MEGABYTE;
  await using file = await scanFile(folder, instance, `memory${megabytes}`, 0, count);
  let scanId = '';
  return {
    Import: await megabytesAboveIdle(instance, async (team) => {
      const { id, created } = await file.sendTo(team);
      equal(created, count);
      scanId = id;
    }),
    Export: await megabytesAboveIdle(instance, async (team) => {
      let lineCount = 0;
      for await (const chunk of (await team.open(
        `/v1/scans/${scanId}/export?type=jsonl`,
      )) as AsyncIterable<Buffer>) {
        for (let at = chunk.indexOf('\n'); at !== -1; at = chunk.indexOf('\n', at + 1)) lineCount++;
      }
      equal(lineCount, count);
    }),
  };
}

export async function* measureMemory(
  folder: string,
  postgres: Postgres,
  instance: Instance,
  megabytes: number,
): AsyncIterable<Figure> {
  const copy = await copyOf(postgres, instance);
  const small = await peaks(folder, copy, megabytes / 10);
  const large = await peaks(folder, copy, megabytes);
  for (const work of ['Import', 'Export'] as const) {
    const ratio = large[work] / small[work];
    yield {
      part: 'Peak memory above idle',
      work,
      values: {
        [`MB for ${megabytes} MB`]: large[work],
        [`MB for ${megabytes / 10} MB`]: small[work],
        Ratio: ratio,
      },
      targets: { 'under 300 MB': large[work] < 300, '1.3 × the smaller': ratio <= 1.3 },
    };
  }
}
