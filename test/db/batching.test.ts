import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { batched } from '../../src/db/batching.js';

test('calls share a round only with their own key, and never one that has begun', async () => {
  let finish = () => {};
  const held = new Promise<void>((resolve) => (finish = resolve));
  const call = batched(async (key: string, items) => {
    await held;
    return `${key}: ${items.join('')}`;
  });
  const early = [call('a', 1), call('b', 2), call('a', 3)];
  await setImmediate();
  const late = [call('a', 4), call('a', 5)];
  finish();
  expect(await Promise.all([...early, ...late])).toEqual(['a: 13', 'b: 2', 'a: 13', 'a: 45', 'a: 45']);
});

test('a round that fails does not take the next with it', async () => {
  let next = Promise.resolve<unknown>(undefined);
  const call = batched(async (key, [item]) => {
    if (item === 'good') return item;
    next = call(key, 'good');
    throw new Error('bad');
  });
  await expect(call('a', 'bad')).rejects.toThrow('bad');
  expect(await next).toBe('good');
});
