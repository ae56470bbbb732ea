import { randomUUID } from 'node:crypto';
import { afterEach, expect, test, vi } from 'vitest';
import { decodeBody } from '../../src/engine/matching/decode-body.js';
import { offThread } from '../../src/engine/matching/pool.js';
import { limitWindows } from '../../src/engine/matching/zstd-windows.js';

afterEach(() => void vi.useRealTimers());

const MAGIC = '28b52ffd';
/** One last block: 100 times the letter a. */
const BLOCK = '23030061';
const SKIPPED = '502a4d1802000000ffff';

test.each([
  ['a window of 1 GiB', `${MAGIC}00a0${BLOCK}`, `${MAGIC}0070${BLOCK}`, 100],
  ['a size of 1 GiB', `${MAGIC}a000000040${BLOCK}`, `${MAGIC}a000000001${BLOCK}`, 100],
  ['a size in eight bytes', `${MAGIC}e00000004000000001${BLOCK}`, `${MAGIC}e00000000100000000${BLOCK}`, 100],
  [
    'a large window after a checksum and a skipped frame',
    `${MAGIC}0450${BLOCK}00000000${SKIPPED}${MAGIC}00a0${BLOCK}`,
    `${MAGIC}0450${BLOCK}00000000${SKIPPED}${MAGIC}0070${BLOCK}`,
    200,
  ],
])('zstd that declares %s is decoded within 16 MB', async (_what, sent, limited, length) => {
  const input = Buffer.from(sent, 'hex');
  const body = { bytes: input.toString('latin1') };
  limitWindows(input);
  expect(input.toString('hex')).toBe(limited);

  const before = process.memoryUsage().arrayBuffers;
  expect(await decodeBody({ body, encodings: ['zstd'], limit: 1000 })).toEqual({ bytes: 'a'.repeat(length) });
  expect(process.memoryUsage().arrayBuffers - before).toBeLessThan(64 * 2 ** 20);
});

const newTeam = (signal = new AbortController().signal) => ({ egress: { teamId: randomUUID() }, signal });

/** Finding its repeated keys takes the YAML library minutes. */
const SLOW = Array.from({ length: 70_000 }, (_, index) => `k${index}: a`).join('\n');

test("one team's slow tasks leave another team a thread", async () => {
  const stop = new AbortController();
  const slowTeam = newTeam(stop.signal);
  const ended = [];
  const slow = Array.from({ length: 40 }, () =>
    offThread('parseTemplate', SLOW, slowTeam).finally(() => ended.push(true)),
  );
  const outcomes = Promise.allSettled(slow);
  expect(await offThread('parseTemplate', 'id: quick', newTeam())).toHaveProperty('problem');
  expect(ended).toEqual([]);
  stop.abort();
  await outcomes;
});

test('time that runs out in a thread is blamed on the template, or on the wait for one', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const team = newTeam();
  const tasks = Array.from({ length: 20 }, () =>
    offThread('parseTemplate', SLOW, team).catch(({ message }) => message),
  );
  await vi.advanceTimersByTimeAsync(61_000);
  const reasons = await Promise.all(tasks);
  expect(reasons[0]).toMatch(/^The template took over the limit of 30 seconds/);
  expect(reasons.at(-1)).toMatch(/^The team's other checks/);
});
