// For tests that need an instance to themselves.
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { inject, onTestFinished } from 'vitest';
import { createDatabase } from './databases.js';
import { serve } from './processes.js';

export const newFolder = () => mkdtempSync(join(inject('scratch'), 'folder-'));

export const newDatabase = () => createDatabase(inject('scratch'));

/** It is stopped when the test ends. */
export async function serveForTest(env, options = {}) {
  const server = await serve(env, options);
  onTestFinished(() => server.stop());
  return server;
}
