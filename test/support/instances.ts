// For tests that need an instance to themselves.
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { inject, onTestFinished } from 'vitest';
import { copyDatabase } from './databases.js';
import { serve } from './processes.js';

export const newFolder = () => mkdtempSync(join(inject('scratch'), 'folder-'));

/** It has the tables, and no user yet. */
export const newDatabase = () => copyDatabase(inject('scratch'), 'migrated');

/** It has no tables. */
export const emptyDatabase = () => copyDatabase(inject('scratch'), 'empty');

/** It is stopped when the test ends. */
export async function serveForTest(env, options = {}) {
  const server = await serve(env, options);
  onTestFinished(() => server.stop());
  return server;
}
