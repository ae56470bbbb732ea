import { expect, test } from 'vitest';
import { inBatches, newPace } from '../../src/domain/imports/batches.js';

test('batches shrink while writes are slow, grow back, and lose no entry', async () => {
  const entries = Array.from({ length: 3400 }, (_, line) => ({ type: 'record', size: 1, record: line }));
  async function* source() {
    yield entries;
  }
  const pace = newPace(300);
  const writeMs = [600, 60_000, 1, 1, 1];
  const batches = [];
  for await (const batch of inBatches(source(), async () => {}, pace)) {
    pace.noteWrite(batch.length, writeMs[batches.length]);
    batches.push(batch);
  }
  expect(batches.map(({ length }) => length)).toEqual([1000, 500, 100, 1000, 800]);
  expect(batches.flat()).toEqual(entries);
});
