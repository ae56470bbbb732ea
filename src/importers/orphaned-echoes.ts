// The first release masked a header, and left the copies of its value in the request's URL and body.
import { looksRandom, UUID } from './credential-signs.js';
import type { PlacedExchange } from './mask-evidence.js';

const MASKED_HEADER = /([\w-]{1,80}) ?:\s{0,9}\*\*\*MASKED/g;
const PARAMETER_VALUE = /(?:=|":\s?"|>)([\w%+/.~-]{16,2048}={0,2})/g;
/** nuclei's `randstr`, by which a retest knows its own place. */
const RANDOM_STRING = /^[a-z\d]{27}$/i;

/** The value itself is gone, so whatever looks random where a copy could be is taken for one. */
export function guessOrphanedEchoes({ request, curlCommand, matchedAt = '' }: PlacedExchange): string[] {
  const sent = request ?? curlCommand ?? '';
  const names = [...sent.matchAll(MASKED_HEADER)].map(([, name = '']) => name.toLowerCase());
  if (names.length === 0) return [];
  const values = [...`${matchedAt} ${sent}`.matchAll(PARAMETER_VALUE)].map(([, value = '']) => value);
  // A path has the ids of things, and hardly a cookie.
  const segments = names.every((name) => name === 'cookie')
    ? []
    : matchedAt
        .replace(/[?#].*/s, '')
        .split('/')
        .slice(3)
        .filter((segment) => !UUID.test(segment));
  return [...values, ...segments].filter((value) => looksRandom(value) && !RANDOM_STRING.test(value));
}
