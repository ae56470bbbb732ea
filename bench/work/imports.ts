import { deepStrictEqual, equal } from 'node:assert';
import { createReadStream, createWriteStream } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { findingLine, jsonLines } from '../data/estate.js';
import type { Receipt } from '../data/seed.js';
import type { Client } from '../harness/client.js';
import { copyOf, type Instance } from '../harness/instances.js';
import { millisecondsOf, timingOf, warmUp } from '../harness/measure.js';
import { query, type Postgres } from '../harness/postgres.js';
import { startGlacis } from '../harness/processes.js';
import type { Figure } from '../harness/report.js';
import { startFloor } from './lists.js';

/** An import is cut into this many files, so that the two sides can take turns. */
const TURNS = 4;

export interface ScanFile extends AsyncDisposable {
  sendTo(client: Client): Promise<Receipt>;
}

/** Findings that are new, on assets that are known. Written beforehand, so that making them is not timed. */
export async function scanFile(
  folder: string,
  { sizes }: Instance,
  mark: string,
  first: number,
  count: number,
): Promise<ScanFile> {
  const path = join(folder, `${mark}-${first}.jsonl`);
  const scan = { sizes, assetCount: sizes.assets * 0.9, mark };
  await pipeline(
    jsonLines(count, (index) => findingLine(first + index, 0, scan)),
    createWriteStream(path),
  );
  return {
    sendTo: (client) => client.json('/v1/scans/import', createReadStream(path)),
    [Symbol.asyncDispose]: () => rm(path),
  };
}

/** What a scan stored, apart from ids, times and the mark in its paths. */
async function storedBy({ storage, teamId }: Instance, scanId: string, mark: string): Promise<unknown> {
  return query(
    storage.DATABASE_URL ?? '',
    `SELECT count(*), sum(hashtext(replace(concat(f.template_slug, f.name, f.severity, f.status, f.host, f.port, f.path,
       f.target, f.tickets, d.tags, d.cve_ids, e.matched_at, e.ip, convert_from(e.request || e.response || e.curl_command, 'UTF8'),
       f.tool, f.owner_id, f.due_priority, f.due_at - f.first_seen_at, c.kind, c.event, c.new_value, c.reason,
       p.state, p.is_opening, p.priority, p.severity, p.due_at - p.starts_at, a.last_seen_at >= f.last_seen_at), '/${mark}/', '')))
     FROM scan_match m JOIN finding f ON (f.team_id, f.id) = (m.team_id, m.finding_id)
     JOIN evidence e ON (e.team_id, e.finding_id) = (f.team_id, f.id)
     JOIN finding_change c ON (c.team_id, c.finding_id) = (f.team_id, f.id)
     JOIN episode_part p ON (p.team_id, p.finding_id) = (f.team_id, f.id)
     JOIN definition d ON (d.team_id, d.id) = (f.team_id, f.definition_id)
     JOIN asset a ON (a.team_id, a.host, a.port) = (f.team_id, f.host, f.port)
     WHERE m.team_id = '${teamId}' AND m.scan_id = '${scanId}'`,
  );
}

/** Findings a second. */
interface Rates {
  ours: number;
  floor: number;
  again: number;
}

async function importRates(folder: string, instance: Instance, count: number): Promise<Rates> {
  await using glacis = await startGlacis(instance.storage);
  await using floor = await startFloor(instance);
  const team = glacis.client.as(instance.teamId);
  const spentMs = { ours: 0, floor: 0, again: 0 };
  const each = count / TURNS;
  for (const [side, client] of Object.entries({ ours: team, floor: floor.client })) {
    await using file = await scanFile(folder, instance, `warm-${side}`, count, each / TURNS);
    await file.sendTo(client);
  }
  for (let turn = 0; turn < TURNS; turn++) {
    const stored: unknown[] = [];
    for (const side of turn % 2 === 0 ? (['ours', 'floor'] as const) : (['floor', 'ours'] as const)) {
      // Just before its turn, so that its findings are the newest and move their assets' times.
      await using file = await scanFile(folder, instance, side, turn * each, each);
      let scanId = '';
      spentMs[side] += await millisecondsOf(
        async () => (scanId = (await file.sendTo(side === 'ours' ? team : floor.client)).id),
      );
      stored.push(await storedBy(instance, scanId, side));
      if (side === 'ours')
        spentMs.again += await millisecondsOf(async () => equal((await file.sendTo(team)).unchanged, each));
    }
    deepStrictEqual(stored[0], stored[1]);
  }
  const rate = (milliseconds: number): number => (count * 1000) / milliseconds;
  return { ours: rate(spentMs.ours), floor: rate(spentMs.floor), again: rate(spentMs.again) };
}

async function rateAlone(folder: string, instance: Instance, count: number): Promise<number> {
  await using glacis = await startGlacis(instance.storage);
  const team = glacis.client.as(instance.teamId);
  await using warm = await scanFile(folder, instance, 'warm', count, count / 8);
  await warm.sendTo(team);
  await using file = await scanFile(folder, instance, 'alone', 0, count);
  return (count * 1000) / (await millisecondsOf(() => file.sendTo(team)));
}

/** Someone asks for a page, and 50 ms after each answer for another. */
async function pageTimes(team: Client, isDone: (count: number) => boolean): Promise<number[]> {
  const samples: number[] = [];
  while (!isDone(samples.length)) {
    samples.push(await millisecondsOf(() => team.bytes('/v1/scans/results')));
    await sleep(50);
  }
  return samples;
}

async function pageDuringImport(folder: string, instance: Instance, count: number): Promise<Figure> {
  await using glacis = await startGlacis(instance.storage);
  await using file = await scanFile(folder, instance, 'busy', 0, count);
  const team = glacis.client.as(instance.teamId);
  await warmUp(60, () => team.bytes('/v1/scans/results'));
  const idle = timingOf(await pageTimes(team, (asked) => asked === 100));
  let isImported = false;
  const [samples] = await Promise.all([
    pageTimes(team, () => isImported),
    file.sendTo(team).finally(() => (isImported = true)),
  ]);
  const busy = timingOf(samples);
  return {
    part: 'A page during an import',
    work: 'Operation 3',
    values: {
      'Median ms': busy.median,
      'p95 ms': busy.p95,
      'Idle p95 ms': idle.p95,
      Ratio: busy.p95 / idle.p95,
    },
    targets: { '3 × idle': busy.p95 <= 3 * idle.p95 },
  };
}

export async function* measureImports(
  folder: string,
  postgres: Postgres,
  tenth: Instance,
  full: Instance,
): AsyncIterable<Figure> {
  const count = full.sizes.findings / 20;
  const small = await rateAlone(folder, await copyOf(postgres, tenth), count / 2);
  const copy = await copyOf(postgres, full);
  const { ours, floor, again } = await importRates(folder, copy, count);
  const figure = (work: string, rate: number, other: number, target: string, least: number): Figure => ({
    part: 'Import',
    work,
    values: { 'Findings a second': rate, 'Compared with': other, Ratio: rate / other },
    targets: { [target]: rate / other >= least },
  });
  yield figure('New findings, beside the floor', ours, floor, '0.75 of the floor', 0.75);
  yield figure('The same, beside a tenth of the rows', ours, small, '1.5 × the time', 1 / 1.5);
  yield figure('The same file again, beside its first import', again, ours, '1.5 × the rate', 1.5);
  yield await pageDuringImport(folder, copy, count / 2);
}
