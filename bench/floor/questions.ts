import type { Pool } from 'pg';
import type { Seeded } from '../data/seed.js';
import { assetQuestions } from './assets.js';
import { bucketQuestions } from './buckets.js';
import { findingQuestions } from './findings.js';
import { leakQuestions } from './leaks.js';
import type { Question } from './question.js';

export function allQuestions(seeded: Seeded, pool: Pool): Question[] {
  return [
    ...findingQuestions(seeded),
    ...assetQuestions(seeded),
    ...leakQuestions(seeded, pool),
    ...bucketQuestions(seeded),
  ].toSorted((first, second) => first.operation - second.operation);
}
