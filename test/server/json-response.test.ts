import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jsonResponse } from '../../src/server/json-response.js';

test('an answer that is written in pieces is what JSON.stringify gives', async () => {
  const long = '"\u{1F600}\n'.repeat(150_000);
  for (const value of fc.sample(fc.jsonValue(), { seed: 1, numRuns: 10 })) {
    const part = { absent: undefined, value, long, at: new Date(0), 'a"b': [undefined, value, long, {}, []] };
    const answer = { data: [part, null, { part }], last: undefined };
    expect((await jsonResponse(answer, 'application/json').text()) === JSON.stringify(answer)).toBe(true);
  }
});
